"""The wheel, installed away from the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from hebbtrack_workers.simulation.crowd import busy_plaza
from tests.support.video import write_video

CHECKOUT = Path(__file__).parents[2]
PACKAGES = ["service/hebbtrack", "workers/hebbtrack_workers", "models/hebbtrack_models"]


def files_under(folder: Path) -> set[Path]:
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {file for file in files if "__pycache__" not in file.parts and not file.name.startswith(".")}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """It holds this project alone. The libraries are those of the running environment, so no network is needed."""
    folder = tmp_path_factory.mktemp("site")
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, CHECKOUT], check=True)
    return folder


@pytest.mark.parametrize("package", PACKAGES)
def test_every_file_is_shipped(site, package):
    assert files_under(site / Path(package).name) == files_under(CHECKOUT / package)


def test_it_tracks_a_video(site, tmp_path):
    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True, timeout=600)

    assert run(sys.executable, "-c", "import hebbtrack; print(hebbtrack.__file__)").startswith(str(site))
    write_video(tmp_path / "plaza.mp4", busy_plaza(seconds=6).pictures())
    run(site / "bin" / "hebbtrack", "track", "plaza.mp4", "--mot", "tracks.txt")
    assert len({row.split(",")[1] for row in (tmp_path / "tracks.txt").read_text().splitlines()}) >= 2
