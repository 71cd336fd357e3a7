"""Videos with the truth about them, whether filmed or simulated."""

import csv
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.rows import Rows, make_rows, read_mot, with_ids
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.simulation.scene import Scene
from hebbtrack_workers.sources.address import parse_address
from hebbtrack_workers.sources.opening import open_source

DATA_VARIABLE = "HEBBTRACK_DATA"
"""It names the folder of real footage: one folder for each sequence, with `video.mp4` and `gt.txt`, and `clips`."""
PETS = "PETS09-S2L1"


@dataclass(frozen=True, slots=True)
class Footage:
    name: str
    pictures: Callable[[], Iterable[Picture]]
    """Each call starts again from the first."""
    truth: Rows
    """With one id for each visit."""
    persons: Mapping[int, int] = field(default_factory=dict)
    """Who each visit is. If it is empty, nobody comes twice."""

    @property
    def truth_by_person(self) -> Rows:
        return with_ids(self.truth, (self.persons.get(visit, visit) for visit in self.truth["id"].tolist()))


def read_video(path: Path) -> Iterator[Picture]:
    with open_source(parse_address(str(path))) as source:
        yield from source


def filmed(folder: Path) -> Footage:
    persons = {}
    if (folder / "persons.csv").exists():
        with (folder / "persons.csv").open(newline="") as file:
            persons = {int(row["track"]): int(row["person"]) for row in csv.DictReader(file)}
    return Footage(folder.name, partial(read_video, folder / "video.mp4"), read_mot(folder / "gt.txt"), persons)


def simulated(name: str, scene: Scene) -> Footage:
    """An actor's first visit has the actor's id, and each return after a second or more has a new one."""
    truth = make_rows([(row.frame, row.id, row.left, row.top, row.width, row.height) for row in scene.truth()])
    persons = {actor: actor for actor in np.unique(truth["id"]).tolist()}
    for actor in list(persons):
        own = np.flatnonzero(truth["id"] == actor)
        for visit in np.split(own, np.flatnonzero(np.diff(truth["frame"][own]) > scene.fps) + 1)[1:]:
            truth["id"][visit] = new_id = max(persons) + 1
            persons[new_id] = actor
    return Footage(name, scene.pictures, truth, persons)
