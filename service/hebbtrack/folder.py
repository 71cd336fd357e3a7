"""The data folder: the database, the secrets, and the lock that keeps a second service out."""

import fcntl
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hebbtrack.store.files import OWNER_ONLY_FILE, database_files
from hebbtrack_workers.errors import SettingError

OWNER_ONLY_FOLDER = 0o700


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.database = self.path / "hebbtrack.db"
        self.token = self.path / "token"
        self.read_only_token = self.path / "read-only-token"
        self.signing_key = self.path / "signing-key"
        self.private_files = (*database_files(self.database), self.token, self.read_only_token, self.signing_key)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Make the folder if need be, and hold it. The system frees the lock however this process ends."""
        lock_path = self.path / "lock"
        with ExitStack() as stack:
            try:
                self.path.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
                _create(lock_path)
                lock = stack.enter_context(lock_path.open("r+"))
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _create(self.database)  # SQLite gives its journals the same permissions
                self._hide_files()
                lock.truncate()
                print(os.getpid(), file=lock, flush=True)
            except BlockingIOError:
                raise SettingError(
                    f"the data folder {self.path} is in use by another hebbtrack service "
                    f"(process {lock.read().strip()}); stop it, or choose another folder with --data-dir"
                ) from None
            except OSError as error:
                raise SettingError(f"cannot use {self.path} as the data folder: {error.strerror}") from None
            yield

    def _hide_files(self) -> None:
        """One that was copied in, as a backup is, may be open to all."""
        for path in self.private_files:
            if path.exists() and path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
                path.chmod(OWNER_ONLY_FILE)


def read_secret(path: Path) -> str | None:
    try:
        return path.read_text().strip() or None
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SettingError(f"cannot read {path}: {error.strerror}") from None


def ensure_secret(path: Path) -> str:
    """The secret kept in `path`, which is made on first use."""
    secret = read_secret(path)
    if secret is None:
        secret = secrets.token_urlsafe()
        _create(path)
        path.write_text(f"{secret}\n")
    return secret


def _create(path: Path) -> None:
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, OWNER_ONLY_FILE))
