"""DETR as ONNX, made once."""

import subprocess
from pathlib import Path

from benchmarks.environment import environment
from hebbtrack_workers.errors import HebbtrackError

NAME = "facebook/detr-resnet-50"
REQUIREMENTS = Path(__file__).with_name("exporter.txt")
PROGRAM = Path(__file__).with_name("exporter.py")


def exported(cache: Path) -> Path:
    """The model's folder."""
    folder = cache / NAME.partition("/")[2]
    if not (folder / "model.onnx").exists():
        python = environment(cache / "exporter", REQUIREMENTS, "PyTorch and Transformers could not be installed")
        if subprocess.run([python, "-P", PROGRAM, NAME, folder]).returncode:
            raise HebbtrackError(f"{NAME} could not be exported")
    return folder
