"""The model on recordings: are its boxes those that PyTorch gave, and what do they do for tracking?"""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.footage import filmed, read_video
from benchmarks.metrics import score
from benchmarks.outcome import record
from benchmarks.rows import overlaps
from benchmarks.table import Cell, Table
from hebbtrack.looking.looks import NO_LOOKS, ModelLooks
from hebbtrack_workers.detection.model import load_model
from hebbtrack_workers.pipeline import Pipeline

# The longer side at which each sequence's detr.txt was made.
REFERENCE_PX = {"PETS09-S2L1": 768, "TUD-Stadtmitte": 640, "CAVIAR-corridor": 768, "CAVIAR-front": 768}
FRAMES = slice(0, 175, 35)
SURE = 0.9
CROWD = "TUD-Stadtmitte"
SIZES_PX = None, 640, 480


def agreement_table(data: Path, model: Path) -> Table:
    rows = [_agreement(data / name, model, size_px) for name, size_px in REFERENCE_PX.items()]
    columns = ("Footage", "Boxes", "Median IoU", "Least IoU", "Median score difference")
    note = f"Each box of detr.txt with a score over {SURE}, in five frames, against the nearest of ours."
    return Table("ONNX Runtime's boxes against PyTorch's", columns, rows, note)


def hota_table(data: Path, model: Path) -> Table:
    footage, rows = filmed(data / CROWD), []
    ways = {"none": NO_LOOKS} | {
        f"DETR at {size_px or 'its own size'}": ModelLooks(
            load_model(str(model), size_px=size_px, keep=["person"]), 1.0
        )
        for size_px in SIZES_PX
    }
    for name, looks in ways.items():
        outcome = record(Pipeline(CROWD), footage.pictures(), looks)
        live, final = score(footage.truth, outcome.live), score(footage.truth, outcome.final)
        rows.append((name, live.hota, final.hota, final.mota, final.idf1))
    columns = ("Detector", "Live HOTA", "Final HOTA", "MOTA", "IDF1")
    return Table(f"{CROWD} at one look a second", columns, rows, "Eight looks, each waited for. People only.")


def _agreement(folder: Path, source: Path, size_px: int) -> Sequence[Cell]:
    model = load_model(str(source), size_px=size_px, keep=["person"])
    reference = np.loadtxt(folder / "detr.txt", delimiter=",")
    shares, differences = [], []
    for picture in islice(read_video(folder / "video.mp4"), FRAMES.start, FRAMES.stop, FRAMES.step):
        theirs = reference[(reference[:, 0] == picture.number) & (reference[:, 6] > SURE)]
        found = model.detect(picture)
        corners = found.boxes * (2 * (picture.width, picture.height))
        ours = np.hstack([corners[:, :2] + 1, corners[:, 2:] - corners[:, :2]])  # MOTChallenge counts from 1
        shared = overlaps(theirs[:, 2:6], ours)
        shares += shared.max(axis=1).tolist()
        differences += np.abs(theirs[:, 6] - found.scores[shared.argmax(axis=1)]).tolist()
    return folder.name, len(shares), f"{np.median(shares):.3f}", f"{min(shares):.3f}", f"{np.median(differences):.4f}"
