"""Python environments for programs that must not share the product's."""

import subprocess
import sys
from pathlib import Path

from hebbtrack_workers.errors import HebbtrackError


def environment(folder: Path, requirements: Path, failure: str, *pip_options: str) -> Path:
    """Its interpreter. It is made anew whenever `requirements` have changed."""
    python, installed = folder / "bin" / "python", folder / requirements.name
    if not (python.exists() and installed.exists() and installed.read_text() == requirements.read_text()):
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        if subprocess.run([python, "-m", "pip", "install", "--quiet", *pip_options, "-r", requirements]).returncode:
            raise HebbtrackError(failure)
        installed.write_text(requirements.read_text())
    return python
