"""Files and folders in Django's storage, which may be a volume or S3.

The library reads and writes paths. On a volume it is given the real ones, and otherwise copies
that last as long as a `with` block, so that no machine keeps texts that were erased.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from webapp.config.scratch import scratch_folder


def _on_the_volume(name: str) -> Path | None:
    is_volume = isinstance(default_storage, FileSystemStorage)
    return Path(default_storage.path(name)) if is_volume else None


def listing(folder: str) -> tuple[list[str], list[str]]:
    """Return the names of the folders and of the files in one, which need not exist."""
    try:
        return default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []


def files_in(folder: str) -> list[str]:
    """Return paths from the folder, at any depth."""
    folders, files = listing(folder)
    for inner in folders:
        files += [f"{inner}/{name}" for name in files_in(str(PurePosixPath(folder, inner)))]
    return sorted(files)


def read(name: str) -> bytes:
    with default_storage.open(name) as stream:
        return stream.read()


def touch(name: str) -> None:
    if not default_storage.exists(name):
        default_storage.save(name, ContentFile(b""))


def _download(name: str, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with default_storage.open(name) as source, path.open("wb") as target:
        shutil.copyfileobj(source, target)
    return path


@contextmanager
def fetched(name: str) -> Iterator[Path]:
    if path := _on_the_volume(name):
        yield path
        return
    with scratch_folder() as scratch:
        yield _download(name, scratch / PurePosixPath(name).name)


@contextmanager
def fetched_folder(folder: str) -> Iterator[Path]:
    if path := _on_the_volume(folder):
        yield path
        return
    with scratch_folder() as scratch:
        for name in files_in(folder):
            _download(f"{folder}/{name}", scratch / name)
        yield scratch


@contextmanager
def new_folder(folder: str) -> Iterator[Path]:
    """Yield a path that is not there yet, at which to make the folder."""
    if path := _on_the_volume(folder):
        yield path
        return
    with scratch_folder() as scratch:
        yield (path := scratch / "new")
        for file in filter(Path.is_file, path.rglob("*")):
            with file.open("rb") as stream:
                default_storage.save(f"{folder}/{file.relative_to(path).as_posix()}", File(stream))


def copy_folder(source: str, target: str) -> None:
    with fetched_folder(source) as original, new_folder(target) as copy:
        shutil.copytree(original, copy)


def delete_folder(folder: str) -> None:
    if path := _on_the_volume(folder):
        with suppress(FileNotFoundError):
            shutil.rmtree(path)
        return
    for name in files_in(folder):
        default_storage.delete(f"{folder}/{name}")
