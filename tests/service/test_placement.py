"""Finding a culprit among more cameras than there could be real hosts for. `test_containment.py` has real ones."""

import asyncio
import math
import os
import random
from collections import Counter

import pytest

from hebbtrack.supervision import supervisor as supervisor_module
from hebbtrack.supervision.keeper import Keeper
from hebbtrack.supervision.memories import Memories
from hebbtrack.supervision.supervisor import MAX_GROUPS, Supervisor
from hebbtrack_workers.hosting.messages import RunCamera
from hebbtrack_workers.setup import Setup
from hebbtrack_workers.sources.address import parse_address

CORES = 2


@pytest.fixture
def hosts(monkeypatch) -> list[Keeper]:
    """The keepers that are open. They start no process."""
    keepers = []

    async def keep(keeper):
        keepers.append(keeper)
        await keeper._closing.wait()
        keepers.remove(keeper)

    monkeypatch.setattr(Keeper, "_keep", keep)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(CORES), raising=False)
    return keepers


async def settle() -> None:
    for _ in range(10):
        await asyncio.sleep(0)


async def supervising(count: int) -> Supervisor:
    supervisor = Supervisor(None, None, Memories(None, []), None)
    for number in range(count):
        supervisor.run(RunCamera(str(number), parse_address("sim://plaza"), Setup()))
    await settle()
    return supervisor


async def crash(hosts: list[Keeper], camera: str) -> list[str]:
    """Returns the cameras that went down."""
    (host,) = [host for host in hosts if camera in host.statuses]
    victims = list(host.statuses)
    host._on_death(host, victims)
    await settle()
    return victims


@pytest.mark.parametrize("seed", range(20))
def test_culprits_are_found_in_few_deaths_and_the_rest_are_packed_again(hosts, seed):
    dice = random.Random(seed)
    count = dice.randint(6, 256)
    culprits = [str(number) for number in dice.sample(range(count), dice.randint(1, 2))]
    partings = math.ceil(math.log(count, MAX_GROUPS))

    async def play() -> None:
        supervisor, downs = await supervising(count), Counter()
        for _ in range(30):
            for culprit in culprits:
                downs.update(await crash(hosts, culprit))
                assert len(hosts) <= CORES + len(culprits) * (1 + (MAX_GROUPS - 1) * partings)
        assert max((downs[camera] for camera in downs if camera not in culprits), default=0) <= 3 * partings
        placed = [list(host.statuses) for host in hosts]
        assert sorted(int(camera) for cameras in placed for camera in cameras) == list(range(count))
        assert all([culprit] in placed for culprit in culprits)
        assert len(hosts) == CORES + len(culprits)
        assert supervisor.host_restarts == 30 * len(culprits)
        await supervisor.close()

    asyncio.run(play())


def test_suspects_of_a_death_that_is_not_repeated_are_packed_again_and_wait_longer_the_next_time(hosts, monkeypatch):
    monkeypatch.setattr(supervisor_module, "FIRST_PROBATION_S", 0.05)
    monkeypatch.setattr(supervisor_module, "PROBATION_GROWTH", 1e6)

    async def play() -> None:
        supervisor = await supervising(8)
        await crash(hosts, "0")
        await asyncio.sleep(0.06)  # timers fire in their order, however late
        await settle()
        assert [len(host.statuses) for host in hosts] == [4, 4]
        await crash(hosts, "0")
        await asyncio.sleep(0.06)
        await settle()
        assert ["0"] in [list(host.statuses) for host in hosts]
        await supervisor.close()

    asyncio.run(play())


def test_a_new_camera_never_joins_a_culprit_and_a_removed_culprit_frees_its_host(hosts):
    async def play() -> None:
        supervisor = await supervising(2)
        await crash(hosts, "0")
        for camera in "abc":
            supervisor.run(RunCamera(camera, parse_address("sim://plaza"), Setup()))
        await settle()
        assert sorted(len(host.statuses) for host in hosts) == [1, 2, 2]
        supervisor.stop("0")
        await settle()
        assert [len(host.statuses) for host in hosts] == [2, 2]
        await supervisor.close()

    asyncio.run(play())
