"""Temporary folders inside the data folder, which only its owner can read.

They may hold people's messages, so one that a killed process has left must not stay. Each has a
lock beside it, which the system frees when its process ends, on whichever machine that ran.
"""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout


@contextmanager
def scratch_folder() -> Iterator[Path]:
    clear_abandoned()
    with _owned(settings.DATA_DIR / "scratch" / uuid.uuid4().hex) as folder:
        folder.mkdir()
        yield folder


def clear_abandoned() -> None:
    for folder in settings.DATA_DIR.glob("scratch/*/"):
        with suppress(Timeout), _owned(folder):
            pass


@contextmanager
def _owned(folder: Path) -> Iterator[Path]:
    lock = folder.with_suffix(".lock")
    with FileLock(lock, blocking=False):
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            lock.unlink(missing_ok=True)
