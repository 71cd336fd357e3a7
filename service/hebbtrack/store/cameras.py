"""The camera settings that were made over REST."""

from typing import NamedTuple

import sqlalchemy as sa

from hebbtrack.schemas.cameras import CameraOptions
from hebbtrack.store.tables import cameras


class SavedCamera(NamedTuple):
    id: str
    added: bool
    """False if it only adds to a camera of the config file or the command line."""
    options: CameraOptions


def load(connection: sa.Connection) -> list[SavedCamera]:
    rows = connection.execute(sa.select(cameras))
    return [SavedCamera(row.id, row.added, CameraOptions.model_validate(row.options)) for row in rows]


def save(connection: sa.Connection, camera: SavedCamera) -> None:
    options = camera.options.model_dump(exclude_defaults=True)
    if camera.options.password is not None:
        options["password"] = camera.options.password.get_secret_value()
    connection.execute(sa.insert(cameras).prefix_with("OR REPLACE"), camera._asdict() | {"options": options})


def delete(connection: sa.Connection, camera_id: str) -> None:
    connection.execute(sa.delete(cameras).where(cameras.c.id == camera_id))
