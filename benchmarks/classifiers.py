"""Each classifier in charge of the tracker: what it scores, and what it costs."""

import gc
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.alterations import PILLAR_PLACES, behind_a_pillar
from benchmarks.footage import PETS, Footage, filmed
from benchmarks.outcome import measure
from benchmarks.table import Cell, Table
from hebbtrack_workers.classifiers import CLASSIFIERS
from hebbtrack_workers.classifiers.drill import drill
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import use_one_thread, warm_up
from hebbtrack_workers.setup import Setup

COLUMNS = ("Classifier", "HOTA", "IDF1", "Switches", "Identity IDF1", "Pillar IDF1", "CPU (ms a frame)", "Worst (ms)")
NOTE = "Final tracks. The pillar is painted in at one place. CPU is the whole tracker's, without decoding."


def classifier_tables(data: Path) -> Iterator[Table]:
    use_one_thread()
    warm_up()
    footage = filmed(data / PETS)
    yield Table(f"Tracking {PETS} with each classifier", COLUMNS, [_row(name, footage) for name in CLASSIFIERS], NOTE)


def _row(name: str, footage: Footage) -> tuple[Cell, ...]:
    drill(name)
    gc.freeze()  # or a frame is now and then charged with a sweep of all that the benchmarks have loaded
    setup, frames_ms = Setup(classifier=name), list[float]()
    plain = measure(replace(footage, pictures=lambda: _timed(footage.pictures(), frames_ms)), setup)
    hidden = measure(behind_a_pillar(footage, PILLAR_PLACES[2]), setup)
    scores = plain.final.hota, plain.final.idf1, plain.final.switches, plain.by_identity.idf1, hidden.final.idf1
    return name, *scores, float(np.mean(frames_ms)), max(frames_ms)


def _timed(pictures: Iterable[Picture], frames_ms: list[float]) -> Iterator[Picture]:
    """Notes the CPU time that the taker spends on each picture."""
    for picture in pictures:
        began_s = time.process_time()
        yield picture
        frames_ms.append(1000 * (time.process_time() - began_s))
