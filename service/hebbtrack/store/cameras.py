"""The camera settings that were made over REST."""

from typing import NamedTuple

import sqlalchemy as sa

from hebbtrack.schemas.cameras import CameraOptions
from hebbtrack.store.counting import figures
from hebbtrack.store.tables import cameras
from hebbtrack_workers.counting.layout import Layout


class SavedCamera(NamedTuple):
    id: str
    added: bool
    """False if it only adds to a camera of the config file or the command line."""
    options: CameraOptions


def load(connection: sa.Connection) -> list[SavedCamera]:
    rows = connection.execute(sa.select(cameras))
    return [SavedCamera(row.id, row.added, CameraOptions.model_validate(row.options)) for row in rows]


def save(connection: sa.Connection, camera: SavedCamera) -> None:
    # Not left to the surveyor, which would miss a name that is changed and changed back between two of its rounds.
    figures.rename(connection, camera.id, _saved_layout(connection, camera.id), camera.options.to_layout())
    options = camera.options.model_dump(exclude_defaults=True)
    if camera.options.password is not None:
        options["password"] = camera.options.password.get_secret_value()
    connection.execute(sa.insert(cameras).prefix_with("OR REPLACE"), camera._asdict() | {"options": options})


def delete(connection: sa.Connection, camera_id: str) -> None:
    connection.execute(sa.delete(cameras).where(cameras.c.id == camera_id))


def _saved_layout(connection: sa.Connection, camera_id: str) -> Layout:
    options = connection.scalar(sa.select(cameras.c.options).where(cameras.c.id == camera_id))
    return CameraOptions.model_validate(options or {}).to_layout()
