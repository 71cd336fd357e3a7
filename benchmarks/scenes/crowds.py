"""The demonstration's crowd, around its post, in the clothes of a real street."""

from dataclasses import replace
from itertools import takewhile

from benchmarks.scenes.staging import in_dark_clothes, people, stage
from hebbtrack_workers.simulation.crowd import Crowd
from hebbtrack_workers.simulation.plaza import Post
from hebbtrack_workers.simulation.scene import Scene
from hebbtrack_workers.simulation.walker import Walker

SECONDS = 40.0
DENSE_ARRIVAL_GAP_S = (0.6, 1.8)  # about a dozen in view
# Each kind of crowd takes other routes from the same seed.
_DENSE_SEEDS, _DARK_SEEDS = 1000, 2000


def everyday(seed: int) -> Scene:
    return _around_the_post(_walkers(Crowd(seed)), seed)


def dense(seed: int) -> Scene:
    return _around_the_post(_walkers(Crowd(_DENSE_SEEDS + seed, DENSE_ARRIVAL_GAP_S)), seed)


def in_dark(seed: int) -> Scene:
    return _around_the_post(in_dark_clothes(_walkers(Crowd(_DARK_SEEDS + seed)), seed), seed)


def _walkers(crowd: Crowd) -> list[Walker]:
    arrivals = takewhile(lambda walker: walker.start_s < SECONDS, crowd)
    return people(crowd.seed, *(list(walker.waypoints) for walker in arrivals))


def _around_the_post(walkers: list[Walker], seed: int) -> Scene:
    return replace(stage(walkers, SECONDS, seed), post=Post())
