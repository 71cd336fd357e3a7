"""One camera's settings, and the rules for changing them."""

from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import ValidationError

from hebbtrack.schemas.cameras import CameraOptions
from hebbtrack.schemas.faults import explain
from hebbtrack.store.cameras import SavedCamera
from hebbtrack_workers.errors import HebbtrackError, SettingError
from hebbtrack_workers.sources.address import Address, parse_address

LOGIN = frozenset({"username", "password"})


class ConflictError(HebbtrackError):
    """The request is well formed, but the service's cameras as they are do not allow it."""


@dataclass(frozen=True, slots=True)
class CameraEntry:
    id: str
    address: Address
    options: CameraOptions
    """With any login moved out of `url`, into fields of its own."""
    fixed: frozenset[str] = frozenset()
    """The options that the config file or the command line sets. Empty for a camera that was added over REST."""

    @classmethod
    def of(cls, camera_id: str, options: CameraOptions, fixed: frozenset[str] = frozenset()) -> Self:
        password = options.password.get_secret_value() if options.password else None
        return cls.at(camera_id, parse_address(options.url or "", options.username, password), options, fixed)

    @classmethod
    def at(cls, camera_id: str, address: Address, options: CameraOptions, fixed: frozenset[str]) -> Self:
        """`address` takes the place of the URL and login in `options`."""
        login = {"url": address.location, "username": address.username, "password": address.password}
        return cls(camera_id, address, _updated(options, login), fixed)

    def changed(self, change: CameraOptions) -> Self:
        """As a PATCH leaves it. A stored login is never carried over to another host."""
        values = change.model_dump(exclude_unset=True)
        if values.get("url") == self.address.url:
            del values["url"]  # sent back as it was shown, with its secrets masked
        if read_only := sorted(self.fixed & values.keys()):
            raise ConflictError(f"{', '.join(read_only)}: set in the config file or on the command line, so read-only")
        if "url" in values:
            new = parse_address(require_network(change.url or ""))
            kept = self.address if _same_server(new.url, self.address.url) else new
            values = {"username": new.username or kept.username, "password": new.password or kept.password} | values
        return self.of(self.id, _updated(self.options, values), self.fixed)

    def restored(self, saved: SavedCamera) -> Self:
        """A configured camera, with what REST had set beside its fixed options."""
        moved = not _same_server(saved.options.url or "", self.address.url)
        values = saved.options.model_dump(exclude_unset=True, exclude=set(self.fixed | LOGIN if moved else self.fixed))
        if "username" not in self.fixed and not values.get("username"):
            values.pop("password", None)  # it was for a user whom the file no longer names
        return self.of(self.id, _updated(self.options, values), self.fixed)

    def to_save(self) -> SavedCamera:
        if not self.fixed:
            return SavedCamera(self.id, True, self.options)
        # The file's secrets stay in the file. The URL as shown records which server a saved login is meant for.
        options = CameraOptions(url=self.address.url, **self.options.model_dump(exclude=set(self.fixed)))
        return SavedCamera(self.id, False, options)


def require_network(url: str) -> str:
    """A remote user may name a camera, but no file of this machine, and may not learn which files exist."""
    if not url.strip().lower().startswith(("rtsp://", "rtsps://", "http://", "https://")):
        raise SettingError(
            "url must start with rtsp://, rtsps://, http:// or https://; "
            "files and sim:// are for the config file and the command line"
        )
    return url


def _updated(options: CameraOptions, values: dict[str, Any]) -> CameraOptions:
    try:
        return CameraOptions.model_validate(options.model_dump(include=set(CameraOptions.model_fields)) | values)
    except ValidationError as invalid:  # a login within a URL is held to the limits of its field only here
        raise SettingError(" ".join(explain(invalid.errors()[0]))) from None


def _same_server(url: str, other: str) -> bool:
    return urlsplit(url.lower())[:2] == urlsplit(other.lower())[:2]
