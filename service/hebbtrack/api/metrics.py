"""`/metrics`. Each scrape reads the service as it is then, so a camera that was removed leaves no series behind."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, get_args

from fastapi import APIRouter, Request
from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector
from starlette.responses import PlainTextResponse

from hebbtrack.api.parameters import TheService
from hebbtrack.network.connections import Connections, Role
from hebbtrack.outlets.follower import Follower
from hebbtrack.service import Service
from hebbtrack_workers.hosting.messages import CameraState, CameraStatus

if TYPE_CHECKING:
    from hebbtrack.supervision.detector import DetectorHealth

router = APIRouter(tags=["health"])

Gauge = GaugeMetricFamily
Counter = CounterMetricFamily


class Exposition(PlainTextResponse):
    media_type = "text/plain; version=0.0.4"


class CameraFigure(NamedTuple):
    kind: type[Gauge | Counter]
    name: str
    meaning: str
    read: Callable[[CameraStatus], float]


CAMERA_FIGURES = (
    CameraFigure(Gauge, "fps", "Frames analysed a second, lately.", lambda status: status.fps),
    CameraFigure(Counter, "frames", "Frames analysed.", lambda status: status.frames_processed),
    CameraFigure(Counter, "dropped_frames", "Frames skipped to keep up.", lambda status: status.frames_dropped),
    CameraFigure(Gauge, "lag_seconds", "From arrival to result, at worst lately.", lambda status: status.lag_s),
    CameraFigure(Gauge, "overloaded", "1 if its host cannot keep up.", lambda status: status.overloaded),
)


class Readings(Collector):
    def __init__(self, service: Service, connections: Connections, followers: Sequence[Follower]) -> None:
        self._followers = followers
        self._service = service
        self._connections = connections

    def collect(self) -> Iterator[Metric]:
        service = self._service
        entries = service.cameras.all()
        statuses = [service.supervisor.status(entry.id) for entry in entries]
        yield _states(statuses, {entry.id for entry in entries if not entry.options.enabled})
        yield from _camera_figures(statuses)
        yield from _clients(self._connections)
        yield from _outlets(self._followers)
        yield Counter("hebbtrack_events", "Events stored.", service.hub.events)
        commits = (service.writer.commits, service.writer.commit_s)
        yield SummaryMetricFamily("hebbtrack_commit_seconds", "The store's commits, and their time.", *commits)
        yield Gauge("hebbtrack_store_failing", "1 if the last commit failed.", service.writer.failure is not None)
        yield Counter("hebbtrack_host_restarts", "Deaths of camera hosts.", service.supervisor.host_restarts)
        if service.detector is not None:
            yield from _detector(service.detector.health, [entry.id for entry in entries])


@router.get("/metrics", response_class=Exposition)
async def get_metrics(request: Request, service: TheService) -> Exposition:
    """In Prometheus's text format. The read-only token will do."""
    registry = CollectorRegistry()
    registry.register(Readings(service, request.app.state.connections, request.app.state.followers))
    ProcessCollector(registry=registry)
    return Exposition(generate_latest(registry))


def _states(statuses: Sequence[CameraStatus], disabled: set[str]) -> Metric:
    """A disabled camera has a state of its own here, so that an alert on `offline` leaves it alone."""
    family = Gauge("hebbtrack_camera_state", "1 for the state that the camera is in.", labels=["camera", "state"])
    for status in statuses:
        current = "disabled" if status.camera in disabled else status.state
        for state in (*CameraState, "disabled"):
            family.add_metric([status.camera, state], state == current)
    return family


def _camera_figures(statuses: Sequence[CameraStatus]) -> Iterator[Metric]:
    for kind, name, meaning, read in CAMERA_FIGURES:
        family = kind(f"hebbtrack_camera_{name}", meaning, labels=["camera"])
        for status in statuses:
            family.add_metric([status.camera], read(status))
        yield family
    stages = Counter("hebbtrack_camera_stage_seconds", "Time spent in each stage.", labels=["camera", "stage"])
    for status in statuses:
        for stage, seconds in status.stage_s.items():
            stages.add_metric([status.camera, stage], seconds)
    yield stages


def _detector(health: "DetectorHealth", cameras: Sequence[str]) -> Iterator[Metric]:
    yield Gauge("hebbtrack_detector_up", "1 if its model is loaded.", health.is_up)
    yield Counter("hebbtrack_detector_restarts", "Times that it died, hung or kept failing.", health.restarts)
    yield Counter("hebbtrack_detector_failures", "Pictures that the model failed on.", health.failures)
    yield Counter("hebbtrack_detector_cpu_seconds", "CPU time spent on looks.", health.cpu_s)
    lateness = health.answers, health.lateness_s
    yield SummaryMetricFamily("hebbtrack_detector_lateness_seconds", "From a picture to its answer.", *lateness)
    yield Counter("hebbtrack_detector_slow_answers", "Answers too late to be of much use.", health.slow_answers)
    looks = Counter("hebbtrack_detector_looks", "Answers for each camera.", labels=["camera"])
    for camera in cameras:
        looks.add_metric([camera], health.looks[camera])
    yield looks


def _outlets(followers: Sequence[Follower]) -> Iterator[Metric]:
    lag = Gauge("hebbtrack_outlet_lag_events", "How far it is behind the log.", labels=["outlet"])
    failing = Gauge("hebbtrack_outlet_failing", "1 if its last try failed.", labels=["outlet"])
    failures = Counter("hebbtrack_outlet_failures", "Tries that failed.", labels=["outlet"])
    sent = Counter("hebbtrack_outlet_sent_events", "Events that its receiver acknowledged.", labels=["outlet"])
    lost = Counter("hebbtrack_outlet_lost_events", "Deleted by retention before their turn.", labels=["outlet"])
    for follower in followers:
        labels, health = [follower.cursor.outlet], follower.health
        lag.add_metric(labels, follower.lag)
        failing.add_metric(labels, health.failing)
        failures.add_metric(labels, health.failures)
        sent.add_metric(labels, health.sent)
        lost.add_metric(labels, health.lost)
    yield from (lag, failing, failures, sent, lost)


def _clients(connections: Connections) -> Iterator[Metric]:
    clients = Gauge("hebbtrack_clients", "Open connections, by what they are doing.", labels=["kind"])
    for role in get_args(Role):
        clients.add_metric([role], connections.served[role])
    clients.add_metric(["waiting"], connections.waiting)
    yield clients
    yield Counter("hebbtrack_refused_clients", "Turned away at a limit, with a token.", connections.refused)
    yield Counter("hebbtrack_dropped_connections", "Cut for waiting too long.", connections.dropped)
