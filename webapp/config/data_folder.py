"""The folder that holds an installation's database, uploads and secret key."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def locate() -> Path:
    chosen = os.environ.get("DRAGOMAN_DATA_DIR")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("dragoman")


def create(folder: Path) -> Path:
    # Messages name people in danger, so other users of this machine may not look in.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in ("dragoman.sqlite3", "secret-key"):
        if not (folder / name).exists():
            (folder / name).touch(mode=0o600)
    return folder


def secret_key(folder: Path) -> str:
    """Return this installation's key, making it on first use."""
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
