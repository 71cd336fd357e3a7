"""The camera of `hebbtrack demo`."""

from contextlib import closing
from pathlib import Path

from hebbtrack.folder import DataFolder
from hebbtrack.schemas.cameras import CameraOptions
from hebbtrack.store import cameras as saved_cameras
from hebbtrack.store.database import Database

CAMERA = {"id": "plaza", "name": "Simulated plaza", "url": "sim://plaza"}
GATE = {"name": "Gate", "from": (0.3, 0.38), "to": (0.24, 0.9), "directions": {"in": "east", "out": "west"}}
TERRACE = {"name": "Terrace", "polygon": ((0.62, 0.44), (0.88, 0.44), (0.96, 0.84), (0.65, 0.84)), "loitering_s": 6}


def draw_layout(data_dir: Path) -> None:
    """As if it had been drawn in the console. In the camera's own settings, it could not be redrawn there."""
    options = CameraOptions.model_validate({"url": CAMERA["url"], "lines": [GATE], "zones": [TERRACE]})
    with closing(Database(DataFolder(data_dir).database)) as database, database.transaction() as connection:
        saved_cameras.save(connection, saved_cameras.SavedCamera(CAMERA["id"], False, options))
