"""A camera's pictures for the detector, and the way back for its answers."""

import subprocess
import sys

import numpy as np

from hebbtrack_workers.detection.fit import Fit
from hebbtrack_workers.detections import Curiosity, Detections
from hebbtrack_workers.hosting.analysis import Analysis
from hebbtrack_workers.hosting.messages import Answer, Interest, RunCamera
from hebbtrack_workers.hosting.outbox import Outbox
from hebbtrack_workers.hosting.reporter import Reporter
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import EndReason
from hebbtrack_workers.setup import Setup
from hebbtrack_workers.sources.address import parse_address
from tests.support.video import colour_card

SETTINGS = RunCamera("hall", parse_address("sim://plaza"), Setup(), has_detector=True)
FIT = Fit(48, 48, keeps_shape=True)


def test_an_answer_reaches_the_pipeline_once_and_only_on_the_timeline_of_its_picture(monkeypatch):
    step, given = Pipeline.step, []
    monkeypatch.setattr(Pipeline, "step", lambda *all: given.append(all[2] and all[2].offset_s) or step(*all))
    outbox, pictures = Outbox(epoch=1), colour_card(6)
    analysis, successor = (Analysis(SETTINGS, None, Reporter("hall", outbox)) for _ in range(2))
    assert analysis.still(FIT) is None
    analysis.step(pictures[0], SETTINGS)
    assert Interest("hall", Curiosity.NEW) in outbox.take()
    analysis.step(pictures[1], SETTINGS)
    still = analysis.still(FIT)
    assert (still.picture.y.shape, still.picture.offset_s) == ((32, 48), pictures[1].offset_s)
    assert analysis.still(FIT) is None
    answer = Answer("hall", still.timeline, Detections(still.picture.offset_s, np.zeros((0, 4)), np.zeros(0), ()))

    analysis.step(pictures[2], SETTINGS)
    analysis.receive(answer)
    analysis.step(pictures[3], SETTINGS)
    analysis.step(pictures[4], SETTINGS)
    analysis.end_tracks(EndReason.CAMERA_OFFLINE)
    for restarted in (analysis, successor):
        restarted.receive(answer)
        restarted.step(pictures[5], SETTINGS)
    assert given == [None, None, None, pictures[1].offset_s, None, None, None]


def test_a_service_and_a_host_with_no_detector_import_none_of_it():
    program = "import sys, hebbtrack.server, hebbtrack_workers.hosting.host; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "hebbtrack.service" in modules
    assert not modules & {"onnxruntime", "huggingface_hub", "hebbtrack.supervision.detector"}
