"""Accuracy with a detector's boxes: at every frame and at one look a second, beside pixels alone and the best peer."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy import LIVE_AND_FINAL, live_and_final
from benchmarks.footage import PETS, Footage, filmed, simulated
from benchmarks.outcome import Accuracy, measure
from benchmarks.rows import Rows, overlaps
from benchmarks.scenes import CROWDS
from benchmarks.table import Cell, Table
from hebbtrack.looking.file import DetectionFile
from hebbtrack.looking.looks import FileLooks
from hebbtrack_workers.sources.source import SourceInfo


class Peer(NamedTuple):
    hota: float
    mota: float
    idf1: float
    switches: int


PEERS: Mapping[tuple[str, str], Peer] = {
    (PETS, "frcnn.txt"): Peer(36.9, 58.0, 46.6, 82),
    (PETS, "detr.txt"): Peer(52.9, 80.0, 67.2, 40),
    ("TUD-Stadtmitte", "frcnn.txt"): Peer(53.5, 71.5, 79.0, 13),
    ("TUD-Stadtmitte", "detr.txt"): Peer(58.1, 79.9, 77.0, 10),
    ("CAVIAR-corridor", "detr.txt"): Peer(61.1, 80.4, 83.1, 4),
    ("CAVIAR-front", "detr.txt"): Peer(28.2, -21.0, 35.8, 0),
}
"""By sequence and file of boxes. They come with the footage, and are not measured here."""
PEER_NOTE = (
    "The peer is the best by HOTA of SORT, ByteTrack, OC-SORT and BoT-SORT from `trackers` 2.6.1 on the same boxes "
    "(DETR's cut at 0.9), as published with the footage. Peers revise nothing, so theirs are live figures."
)
LEAD_HOTA, SPARSE_S, KEPT_SHARE = 5.0, 1.0, 0.9  # the targets

# The simulated detector. It misses more of those who overlap someone nearer, and scores them lower.
MISS_SHARE, JITTER_SHARE, FALSE_A_FRAME = 0.1, 0.04, 0.3
TRUE_ODDS, FALSE_ODDS, ODDS_SPREAD = 3.0, -0.3, 1.0
NOISE_NOTE = (
    f"The detector is the truth with {MISS_SHARE:.0%} of boxes missed and more where people overlap, each edge off by "
    f"{JITTER_SHARE:.0%} of the box, and {FALSE_A_FRAME} false boxes a frame. Its errors are independent from frame to "
    "frame, which a real detector's are not."
)


class Trial(NamedTuple):
    name: str
    pixels: Accuracy
    dense: Accuracy
    sparse: Accuracy
    peer: Peer | None


def detection_tables(data: Path | None, seed: int = 0) -> Iterator[Table]:
    if data is not None:
        trials: list[Trial] = []
        for name in dict.fromkeys(sequence for sequence, _ in PEERS):
            files = {data / name / file: peer for (sequence, file), peer in PEERS.items() if sequence == name}
            trials += run_trials(filmed(data / name), files)
        yield from tables("Real footage", trials, PEER_NOTE)
    scenes = (simulated(name, build(seed)) for name, build in CROWDS.items())
    yield from tables("Simulated crowds", [noisy_trial(footage, seed) for footage in scenes], NOISE_NOTE)


def run_trials(footage: Footage, files: Mapping[Path, Peer | None]) -> Iterator[Trial]:
    pixels, video = measure(footage), _video(footage)
    for path, peer in files.items():
        file = DetectionFile(path)
        file.fit(video)
        dense, sparse = (measure(footage, looks=FileLooks(file, every_s)) for every_s in (0.0, SPARSE_S))
        yield Trial(f"{footage.name}, {path.name}", pixels, dense, sparse, peer)


def noisy_trial(footage: Footage, seed: int) -> Trial:
    video = _video(footage)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "boxes.txt"
        np.savetxt(path, noisy_boxes(footage.truth, (video.width, video.height), seed), "%g", ",")
        (trial,) = run_trials(footage, {path: None})
    return trial._replace(name=footage.name)


def noisy_boxes(truth: Rows, size_px: tuple[int, int], seed: int) -> NDArray[np.float64]:
    """MOTChallenge rows of seven columns."""
    dice, rows = np.random.default_rng(seed), []
    for frame in range(1, int(truth["frame"].max()) + 1):
        boxes = truth["box"][truth["frame"] == frame]
        feet = boxes[:, 1] + boxes[:, 3]
        hidden = (overlaps(boxes, boxes) * (feet > feet[:, None])).max(axis=1, initial=0)
        seen = dice.random(len(boxes)) < (1 - MISS_SHARE) * (1 - hidden)
        false = dice.choice(truth["box"], dice.poisson(FALSE_A_FRAME))
        false[:, :2] = dice.random((len(false), 2)) * (size_px - false[:, 2:])
        boxes = np.concatenate([boxes[seen], false])
        edges = dice.normal(0, JITTER_SHARE, (2, len(boxes), 2)) * boxes[:, 2:]
        boxes += np.hstack([edges[0], edges[1] - edges[0]])
        odds = dice.normal([*TRUE_ODDS * (1 - hidden[seen]), *[FALSE_ODDS] * len(false)], ODDS_SPREAD)
        rows += [(frame, -1, *box, score) for box, score in zip(boxes, 1 / (1 + np.exp(-odds)), strict=True)]
    return np.array(rows)


def tables(title: str, trials: Sequence[Trial], note: str) -> Iterator[Table]:
    rows = [row for trial in trials for row in _score_rows(trial)]
    yield Table(f"{title} with a detector's boxes", ("Footage", "Evidence", *LIVE_AND_FINAL), rows, note)
    targets = (f"HOTA over the peer (at least {LEAD_HOTA:g})", "Over pixels (at least 0)")
    columns = ("Footage", "Tracks", *targets, f"Kept at one look a second (at least {KEPT_SHARE:.0%})")
    rows = [_target_row(trial, kind) for trial in trials for kind in ("final", "live")]
    yield Table(f"{title}: the targets", columns, rows)


def _score_rows(trial: Trial) -> Iterator[list[Cell]]:
    yield [trial.name, "pixels only", *live_and_final(trial.pixels)]
    yield ["", "every frame", *live_and_final(trial.dense)]
    yield ["", "one look a second", *live_and_final(trial.sparse)]
    if trial.peer:
        yield ["", "peer", *trial.peer, *[""] * len(trial.peer)]


def _target_row(trial: Trial, kind: str) -> list[Cell]:
    pixels, dense, sparse = (getattr(one, kind).hota for one in (trial.pixels, trial.dense, trial.sparse))
    lead = _judged(f"{dense - trial.peer.hota:+.1f}", dense - trial.peer.hota >= LEAD_HOTA) if trial.peer else ""
    kept = _judged(f"{sparse / dense:.1%}", sparse >= KEPT_SHARE * dense) if dense else _judged("none", False)
    return [trial.name, kind, lead, _judged(f"{dense - pixels:+.1f}", dense >= pixels), kept]


def _judged(figure: str, is_met: bool) -> str:
    return f"{figure}, {'met' if is_met else 'MISSED'}"


def _video(footage: Footage) -> SourceInfo:
    first = next(iter(footage.pictures()))
    return SourceInfo("", first.width, first.height, None, int(footage.truth["frame"].max()))
