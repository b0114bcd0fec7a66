"""The folder that holds an installation's database, uploads and secret key."""

import os
import secrets
from pathlib import Path

from filelock import AcquireReturnProxy, FileLock, Timeout
from platformdirs import user_data_path

from ml_core.errors import InputError

DATABASE = "dragoman.sqlite3"


def locate() -> Path:
    chosen = os.environ.get("DRAGOMAN_DATA_DIR")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("dragoman")


def create(folder: Path) -> Path:
    # Messages name people in danger, so other users of this machine may not look in.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def sole_use(folder: Path) -> AcquireReturnProxy:
    try:
        return FileLock(folder / "start.lock").acquire(blocking=False)
    except Timeout as error:
        raise InputError(
            f"Dragoman is already running on {folder}. Stop it, or pass --data-dir."
        ) from error


def private_file(path: Path) -> Path:
    if not path.exists():
        path.touch(mode=0o600)
    return path


def keep_secret_key(folder: Path, key: str) -> None:
    with FileLock(folder / "secret-key.lock"):
        private_file(folder / "secret-key").write_text(key)


def secret_key(folder: Path) -> str:
    """Return this installation's key, making it on first use."""
    path = private_file(folder / "secret-key")
    with FileLock(folder / "secret-key.lock"):
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def drop_copies_from_before_upgrades(folder: Path, but: Path | None = None) -> None:
    for path in set(folder.glob("before-upgrade-*")) - {but}:
        path.unlink(missing_ok=True)
