"""`hebbtrack backup`."""

import os
import signal
from pathlib import Path
from typing import Annotated

import typer

from hebbtrack.cli.serve import Config, DataDir
from hebbtrack_workers.errors import SettingError


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write the copy.", show_default=False)],
    config: Config = None,
    data_dir: DataDir = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it is there.")] = False,
) -> None:
    """Copy the database to one file. It is safe while the service runs."""
    from hebbtrack.config import load_settings
    from hebbtrack.folder import DataFolder
    from hebbtrack.store.backup import back_up

    folder = DataFolder(load_settings(config, data_dir=data_dir).data_dir)
    if not os.access(folder.database, os.R_OK):
        raise SettingError(f"{folder.path} has no database that this user can read: give the service's --data-dir")
    if os.path.realpath(file) in map(os.path.realpath, folder.private_files):
        raise SettingError(f"{file} is one of the service's own files; choose another name")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the unfinished copy is removed
    last_seq = back_up(folder.database, file, overwrite=force)
    print(f"{file}: {file.stat().st_size / 1e6:.1f} MB, up to event {last_seq}")
