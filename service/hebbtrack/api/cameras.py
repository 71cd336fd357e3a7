"""`/v1/cameras`."""

from base64 import b64encode
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from hebbtrack.api.access import Access
from hebbtrack.api.jpeg import Jpeg
from hebbtrack.api.parameters import Paging, TheAccess, TheService
from hebbtrack.cameras.entry import CameraEntry
from hebbtrack.schemas.base import Page
from hebbtrack.schemas.cameras import Camera, CameraOptions, NewCamera, Preview
from hebbtrack.service import Service
from hebbtrack_workers.hosting.messages import Shot, Snapshot

router = APIRouter(prefix="/v1/cameras", tags=["cameras"])

Width = Annotated[int | None, Query(ge=16, le=16384, description="Shrink the picture to at most this many pixels.")]
Foreground = Annotated[bool, Query(description="Show what differs from the background, in white on black.")]


@router.get("")
async def list_cameras(query: Annotated[Paging, Query()], service: TheService, access: TheAccess) -> Page[Camera]:
    """In the order of their ids."""
    entries = [entry for entry in service.cameras.all() if entry.id > (query.cursor or "")]
    return Page(
        items=[_shown(entry, service, access) for entry in entries[: query.limit]],
        next_cursor=entries[query.limit - 1].id if len(entries) > query.limit else None,
        as_of_seq=service.hub.last_seq,
    )


@router.post("", status_code=HTTPStatus.CREATED)
async def add_camera(camera: NewCamera, response: Response, service: TheService, access: TheAccess) -> Camera:
    """Succeeds even if the camera is down: its `state` and `error` tell how connecting goes."""
    entry = await service.cameras.add(camera)
    response.headers["Location"] = f"{router.prefix}/{entry.id}"
    return _shown(entry, service, access)


@router.get("/{id}")
async def get_camera(id: str, service: TheService, access: TheAccess) -> Camera:
    return _shown(service.cameras.get(id), service, access)


@router.patch("/{id}")
async def change_camera(id: str, change: CameraOptions, service: TheService, access: TheAccess) -> Camera:
    """A `url` with another scheme, host or port clears the stored user name and password."""
    return _shown(await service.cameras.change(id, change), service, access)


@router.delete("/{id}", status_code=HTTPStatus.NO_CONTENT)
async def remove_camera(id: str, service: TheService) -> None:
    """Its tracks and events stay."""
    await service.cameras.remove(id)


@router.get("/{id}/snapshot.jpg", response_class=Jpeg)
async def get_snapshot(id: str, service: TheService, width: Width = None, foreground: Foreground = False) -> Jpeg:
    """The newest analysed picture."""
    return Jpeg((await _snapshot(id, Shot(width, foreground), service)).jpeg, headers={"Cache-Control": "no-store"})


@router.get("/{id}/preview")
async def get_preview(id: str, service: TheService, width: Width = None, foreground: Foreground = False) -> Preview:
    """A snapshot together with its tracks, for drawing boxes that are in step with the picture."""
    snapshot = await _snapshot(id, Shot(width, foreground), service)
    return Preview(frame=service.hub.announced(snapshot.frame), jpeg=b64encode(snapshot.jpeg).decode())


async def _snapshot(camera_id: str, shot: Shot, service: Service) -> Snapshot:
    entry = service.cameras.get(camera_id)
    snapshot = await service.supervisor.snapshot(entry.id, shot)
    if snapshot is None:
        state = service.supervisor.status(entry.id).state
        raise HTTPException(HTTPStatus.CONFLICT, f"the camera has no picture now; its state is {state}")
    return snapshot


def _shown(entry: CameraEntry, service: Service, access: Access) -> Camera:
    status, setup = service.supervisor.status(entry.id), service.cameras.setup(entry)
    return Camera(
        id=entry.id,
        name=entry.options.name,
        url=entry.address.url,
        username=entry.address.username,
        has_password=entry.address.password is not None,
        enabled=entry.options.enabled,
        max_fps=entry.options.max_fps,
        classifier=setup.classifier,
        masks=setup.masks,
        lines=entry.options.lines or (),
        zones=entry.options.zones or (),
        calibration=entry.options.calibration,
        htm_core=setup.htm_core,
        remember_s=setup.remember_s,
        labels=entry.options.labels or (),
        read_only=sorted(entry.fixed),
        state=status.state,
        error=status.error,
        fps=status.fps,
        frames_processed=status.frames_processed,
        frames_dropped=status.frames_dropped,
        lag_s=status.lag_s,
        overloaded=status.overloaded,
        snapshot_url=access.signed_url(f"{router.prefix}/{entry.id}/snapshot.jpg"),
    )
