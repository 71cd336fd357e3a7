import numpy as np
import pytest

from benchmarks import detections
from benchmarks.footage import simulated
from benchmarks.rows import overlaps
from tests.support.visits import CAMERA, there_and_back

SIZE_PX = CAMERA.width_px, CAMERA.height_px


def test_the_simulated_detector_is_seeded_and_misses_jitters_and_invents():
    truth = simulated("visits", there_and_back()).truth
    boxes = detections.noisy_boxes(truth, SIZE_PX, 1)
    assert (boxes == detections.noisy_boxes(truth, SIZE_PX, 1)).all()
    best = np.array([overlaps(row[None, 2:6], truth["box"][truth["frame"] == row[0]]).max(initial=0) for row in boxes])
    assert 0.75 < (best > 0.5).sum() / len(truth) < 0.97
    assert 0.7 < np.median(best[best > 0.5]) < 0.95
    assert (best < 0.5).sum() == pytest.approx(detections.FALSE_A_FRAME * truth["frame"].max(), rel=0.5)
    assert boxes[best > 0.5, 6].mean() > 0.8 > 0.6 > boxes[best < 0.5, 6].mean()


def test_each_target_is_judged_by_the_figures_in_the_table():
    trial = detections.noisy_trial(simulated("visits", there_and_back()), 0)
    assert len({trial.pixels.live.hota, trial.dense.live.hota, trial.sparse.live.hota}) == 3
    peers = [detections.Peer(trial.dense.final.hota - lead, 0, 0, 0) for lead in (5.1, 4.9)]
    scores, targets = detections.tables("Visits", [trial._replace(peer=peer) for peer in peers], "")
    assert [row[1] for row in scores.rows[:4]] == ["pixels only", "every frame", "one look a second", "peer"]
    assert scores.rows[2][6] == trial.sparse.final.hota
    assert [row[2] for row in targets.rows[::2]] == ["+5.1, met", "+4.9, MISSED"]
    assert targets.rows[0][4].startswith(f"{trial.sparse.final.hota / trial.dense.final.hota:.1%}")
