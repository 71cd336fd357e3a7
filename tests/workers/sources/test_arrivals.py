import random
from types import SimpleNamespace

import pytest

from hebbtrack_workers.sources.arrivals import GIVE_UP_S, MAX_BYTES, MAX_PACKETS, PacketQueue
from hebbtrack_workers.sources.backlog import MAX_WAIT_S

STEP_S = 0.04


def packet(number, key_every, size=1000):
    return SimpleNamespace(number=number, is_keyframe=number % key_every == 0, size=size)


def play(count, key_every, work_s):
    """A decoder that spends `work_s(number)` on each packet. Returns each arrival that it took, and its wait."""
    queue, taken, now_s, coming = PacketQueue(), [], 0.0, 0
    while coming < count:
        while coming * STEP_S <= now_s:
            queue.add(packet(coming, key_every), coming * STEP_S)
            coming += 1
        if queue:
            taken.append((arrival := queue.take(now_s), now_s - arrival.arrived_s))
            now_s += work_s(arrival.packet.number)
        else:
            now_s = coming * STEP_S
    return taken


@pytest.mark.parametrize("seed", range(20))
def test_a_slow_decoder_skips_only_to_key_frames_and_is_never_far_behind(seed):
    dice = random.Random(seed)
    key_every, slowness = dice.choice([1, 10, 25, 100]), dice.uniform(1.2, 8)
    taken = play(2000, key_every, lambda _: dice.uniform(0, 2 * slowness * STEP_S))
    number = -1
    for arrival, wait_s in taken:
        number += 1 + arrival.skipped
        assert arrival.packet.number == number
        assert arrival.packet.is_keyframe or not arrival.skipped
        assert wait_s <= GIVE_UP_S + STEP_S
    fresh = {arrival.packet.number // 200 for arrival, wait_s in taken if wait_s <= MAX_WAIT_S}
    assert fresh >= set(range(10))


def test_a_hiccup_costs_no_wait_for_a_key_frame():
    taken = play(200, 250, lambda number: 1.0 if number == 20 else 0.005)
    assert [arrival.packet.number for arrival, _ in taken] == list(range(200))


@pytest.mark.parametrize("size", [10, 10**6])
def test_a_flood_is_bounded(size):
    queue = PacketQueue()
    for number in range(5000):
        queue.add(packet(number, 2000, size), 0.0)
        assert len(queue) <= min(MAX_PACKETS, MAX_BYTES // size)
