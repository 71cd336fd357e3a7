"""What each camera has learned of its scene."""

import sqlalchemy as sa

from hebbtrack.store.tables import scenes
from hebbtrack_workers.hosting.messages import SceneMemory


def load(connection: sa.Connection) -> list[SceneMemory]:
    return [SceneMemory(*row) for row in connection.execute(sa.select(scenes))]


def save(connection: sa.Connection, memory: SceneMemory) -> None:
    row = {"camera": memory.camera, "view": memory.view, "data": memory.data}
    connection.execute(sa.insert(scenes).prefix_with("OR REPLACE"), row)


def delete(connection: sa.Connection, camera_id: str) -> None:
    connection.execute(sa.delete(scenes).where(scenes.c.camera == camera_id))
