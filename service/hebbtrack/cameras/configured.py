"""The cameras of the config file and the command line."""

import os
from collections import Counter
from collections.abc import Sequence

from hebbtrack.cameras.entry import LOGIN, CameraEntry
from hebbtrack.config import CameraSettings, Settings
from hebbtrack.schemas.cameras import CameraOptions
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.sources.address import Address, Kind, parse_address


def configured_cameras(settings: Settings, sources: Sequence[str]) -> list[CameraEntry]:
    entries = []
    for index, camera in enumerate(settings.cameras):
        try:
            require_detector(camera, settings)
            entries.append(_from_file(camera))
        except SettingError as error:
            raise SettingError(f"cameras[{index}]: {error}") from None
    for source in sources:
        address = parse_address(source, settings.username, settings.read_password())
        entries.append(_entry(None, address, CameraOptions()))
    for camera_id, count in Counter(entry.id for entry in entries).items():
        if count > 1:
            raise SettingError(f"{count} cameras have the id {camera_id}: give each its own in the config file")
    return entries


def require_detector(options: CameraOptions, settings: Settings) -> None:
    if options.labels and settings.detector is None:
        raise SettingError("labels has no effect, as the service has no detector: set one, or leave labels out")


def _from_file(camera: CameraSettings) -> CameraEntry:
    if camera.url is None:
        raise SettingError("url is required")
    options = CameraOptions(**camera.model_dump(include=set(CameraOptions.model_fields), exclude_unset=True))
    return _entry(camera.id, parse_address(camera.url, camera.username, camera.read_password()), options)


def _entry(camera_id: str | None, address: Address, options: CameraOptions) -> CameraEntry:
    # A camera may be down for now, but a file that is missing is a slip, best caught while the user is watching.
    if address.kind is Kind.PATH and options.enabled and not os.path.exists(address.location):  # noqa: PTH110
        raise SettingError(f"{address}: no such file or folder")
    fixed = {"url", *options.model_fields_set, *(key for key in LOGIN if getattr(address, key))}
    return CameraEntry.at(camera_id or address.camera_id, address, options, frozenset(fixed))
