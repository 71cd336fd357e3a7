"""What the HTM classifiers cost to build, to hold and to run, each in a process of its own."""

import multiprocessing
import resource
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from benchmarks.crops import cut_crops
from benchmarks.footage import simulated
from benchmarks.table import Cell, Table
from hebbtrack_models.arrays import Singles
from hebbtrack_models.learners import dense_sift
from hebbtrack_models.learners.htm_hard import HtmHard
from hebbtrack_models.learners.htm_soft import HtmSoft
from hebbtrack_models.learners.interface import Learner
from hebbtrack_workers.colour import to_ycbcr
from hebbtrack_workers.simulation.crowd import busy_plaza

PATCHES = 474  # the thesis's largest training set
LABELS = 50
SCENE_S = 15.0
MIB = 2**20
PEAK_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024
COLUMNS = ("Classifier", "Build (s)", "As built (MiB)", "Peak of process (MiB)", "Learn (ms)", "Infer (ms)")
STATED = ("htm.core at full size, as stated", "", "", "8.3 GiB", "110", "33")
LEARNERS: Mapping[str, Callable[[], Learner]] = {
    "`htm-hard`, full size": partial(HtmHard, full_size=True),
    "`htm-hard`, live": HtmHard,
    "`htm-soft`": HtmSoft,
}


class Cost(NamedTuple):
    build_s: float
    built_mib: float
    peak_mib: float
    learn_ms: float
    infer_ms: float


def htm_tables() -> Iterator[Table]:
    crops = list(islice(cut_crops(simulated("", busy_plaza(seconds=SCENE_S))), PATCHES))
    patches, masks = np.array([crop.patch for crop in crops]), np.array([crop.mask for crop in crops])
    codes = dense_sift.encode(to_ycbcr(patches), masks)
    _warm_up(codes)  # here first, so that no measured process holds a compiler's leavings
    rows = [_row(name, measure_apart(make, codes)) for name, make in LEARNERS.items()]
    note = (
        f"CPU time for one patch a call, over {len(codes)} patches of simulated people, given {LABELS} labels"
        " in turn. Dense SIFT itself is left out. htm.core was not run here: its figures are from a like machine."
    )
    yield Table("The cost of the HTM", COLUMNS, [*rows, STATED], note)


def measure_apart(make: Callable[[], Learner], codes: Singles) -> Cost:
    # A process that is spawned or forked from this one starts with this one's peak.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_measure, make, codes).result()


def _measure(make: Callable[[], Learner], codes: Singles) -> Cost:
    _warm_up(codes)
    tracemalloc.start()
    began_s = time.process_time()
    learner = make()
    build_s, (built_bytes, _) = time.process_time() - began_s, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    learn_ms = _each_ms(lambda n: learner.learn(codes[n : n + 1], [n % LABELS]), len(codes))
    infer_ms = _each_ms(lambda n: learner.scores(codes[n : n + 1], range(LABELS)), len(codes))
    peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * PEAK_UNIT_BYTES
    return Cost(build_s, built_bytes / MIB, peak_bytes / MIB, learn_ms, infer_ms)


def _warm_up(codes: Singles) -> None:
    for make in (HtmHard, HtmSoft):
        learner = make()
        learner.learn(codes[:2], [0, 0])
        learner.scores(codes[:1], [0])


def _each_ms(call: Callable[[int], object], count: int) -> float:
    began_s = time.process_time()
    for n in range(count):
        call(n)
    return 1000 * (time.process_time() - began_s) / count


def _row(name: str, cost: Cost) -> tuple[Cell, ...]:
    sizes = (f"{size:,.0f}" for size in (cost.built_mib, cost.peak_mib))
    return name, f"{cost.build_s:.2f}", *sizes, f"{cost.learn_ms:.2f}", f"{cost.infer_ms:.2f}"
