from hebbtrack_workers.hosting.analysis import Analysis
from hebbtrack_workers.hosting.messages import RunCamera, Shot
from hebbtrack_workers.hosting.outbox import Outbox
from hebbtrack_workers.hosting.reporter import Reporter
from hebbtrack_workers.setup import Setup
from hebbtrack_workers.sources.address import parse_address
from tests.workers.test_pipeline import Subscriber, ground, walker


def test_a_snapshot_of_the_foreground_is_untouched_by_the_step_that_is_under_way():
    settings, pictures = RunCamera("plaza", parse_address("sim://plaza"), Setup()), Subscriber()
    analysis = Analysis(settings, None, Reporter("plaza", Outbox(epoch=1)))
    for planes in walker(20):
        analysis.step(pictures.picture(planes), settings)
    before = analysis.snapshot(Shot(foreground=True))
    analysis._pipeline.step(pictures.picture(ground()))
    assert analysis.snapshot(Shot(foreground=True)) == before
