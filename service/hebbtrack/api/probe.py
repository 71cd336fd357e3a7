"""`/v1/probe`."""

import asyncio
from http import HTTPStatus

from fastapi import APIRouter, HTTPException, Request

from hebbtrack import probes
from hebbtrack.api.parameters import TheService
from hebbtrack.cameras.entry import CameraEntry, require_network
from hebbtrack.schemas.cameras import CameraOptions
from hebbtrack.schemas.probe import Probe, ProbeResult
from hebbtrack.service import Service
from hebbtrack_workers.sources.address import Address


def make_router() -> APIRouter:
    router = APIRouter(tags=["cameras"])
    turns = asyncio.Semaphore(probes.PROBES_AT_ONCE)

    @router.post("/v1/probe")
    async def probe_camera(probe: Probe, request: Request, service: TheService) -> ProbeResult:
        """Try a camera without adding or changing it. One that does not work still gets 200, with the cause."""
        address = _address(probe, service)
        if turns.locked():
            detail = f"{probes.PROBES_AT_ONCE} connection tests are running already; try again in a moment"
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, detail, {"Retry-After": "2"})
        async with turns, asyncio.TaskGroup() as group:
            # After the body only a disconnection can come: the client has given up, or the service is stopping.
            testing, leaving = group.create_task(probes.probe(address)), asyncio.ensure_future(request.receive())
            testing.add_done_callback(lambda _: leaving.cancel())
            leaving.add_done_callback(lambda _: testing.cancel())
        return ProbeResult(ok=False, error="the test was called off") if testing.cancelled() else testing.result()

    return router


def _address(probe: Probe, service: Service) -> Address:
    options = CameraOptions(**probe.model_dump(exclude={"camera"}, exclude_unset=True))
    if probe.camera is None:
        require_network(probe.url or "")
        return CameraEntry.of("probe", options).address
    address = service.cameras.get(probe.camera).changed(options).address
    require_network(address.location)
    return address
