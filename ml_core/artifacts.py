"""Artifacts: folders that hold a method's result, and never change once written.

Each has a `manifest.json` beside safetensors and JSON. Nothing in one is ever unpickled.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import BaseModel, ValidationError

from ml_core.errors import InputError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    method: str
    settings: dict[str, Any] = {}
    seed: int = 0
    inputs: dict[str, str] = {}  # the SHA-256 of each input file
    base_model: str | None = None
    base_model_revision: str | None = None
    metrics: dict[str, int | float] = {}
    files: dict[str, str] = {}  # the SHA-256 of each file beside the manifest


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def check_vacant(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists. Remove it, or choose another folder (--out).")


@contextmanager
def writing(folder: Path, manifest: Manifest) -> Iterator[Path]:
    """Yield a folder to fill. It takes the name `folder` only once it is whole."""
    check_vacant(folder)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=".writing-") as aside:
        draft = Path(aside, "artifact")
        draft.mkdir()
        yield draft
        contents = sorted(path for path in draft.rglob("*") if path.is_file())
        files = {path.relative_to(draft).as_posix(): checksum(path) for path in contents}
        finished = manifest.model_copy(update={"files": files})
        (draft / MANIFEST).write_text(finished.model_dump_json(indent=2) + "\n", "utf-8")
        if folder.exists():
            folder.rmdir()
        draft.rename(folder)


def is_whole(folder: Path) -> bool:
    try:
        read_manifest(folder)
    except InputError:
        return False
    return True


def read_manifest(folder: Path) -> Manifest:
    """Return an artifact's manifest, having checked that its files are as they were written."""
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except (OSError, ValidationError) as error:
        raise InputError(
            f"{folder} has no readable {MANIFEST}. Give a folder that `dragoman run` wrote."
        ) from error
    if manifest.format_version > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer Dragoman. Upgrade to read it.")
    for name, expected in manifest.files.items():
        if not (folder / name).is_file() or checksum(folder / name) != expected:
            raise InputError(f"{folder / name} is missing or damaged. Copy the folder again.")
    return manifest
