"""Writing a whole installation to one zip file, while it runs. docs/formats.md describes it."""

import os
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from pydantic import BaseModel

from ml_core.errors import InputError
from ml_core.progress import Progress, silent
from webapp.config import storage
from webapp.jobs import checkpoints
from webapp.operations import belonging, readiness, tables

FORMAT_VERSION = 1
MANIFEST, SECRET_KEY = "backup.json", "secret-key"
_COUNTED = {
    "projects_project": "projects",
    "projects_item": "items",
    "annotation_annotation": "annotations",
}


class TableEntry(BaseModel):
    columns: list[str]
    rows: int
    last_id: int


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    made_at: datetime
    migrations: set[tuple[str, str]]
    tables: dict[str, TableEntry] = {}
    files: dict[str, str] = {}  # each name in storage, to its entry in the zip file

    @property
    def summary(self) -> str:
        counts = [
            f"{noun}: {self.tables[name].rows:,}"
            for name, noun in _COUNTED.items()
            if name in self.tables
        ]
        return ", ".join([*counts, f"files: {len(self.files):,}"])


class _FileCopier:
    def __init__(self, archive: ZipFile, progress: Progress) -> None:
        self._archive, self._progress = archive, progress
        # By name and size, since an upload may have been met while it was still arriving.
        self._entries: dict[tuple[str, int], str] = {}

    def copy_new(self) -> dict[str, str]:
        """Return the entries of all that is in storage now."""
        names = [n for n in storage.files_in("") if not n.startswith(f"{checkpoints.HOME}/")]
        found = {}
        for done, name in enumerate(names, start=1):
            with suppress(FileNotFoundError):  # nothing names it any more
                key = name, default_storage.size(name)
                found[name] = self._entries.get(key) or self._copy(name)
            self._progress("Copying files", done, len(names))
        return found

    def _copy(self, name: str) -> str:
        entry = ZipInfo(f"files/{len(self._archive.filelist)}/{name}")  # weights hardly compress
        with (
            default_storage.open(name) as source,
            self._archive.open(entry, "w", force_zip64=True) as target,
        ):
            shutil.copyfileobj(source, target)
        self._entries[name, entry.file_size] = entry.filename
        return entry.filename


def back_up(path: Path, progress: Progress = silent) -> Manifest:
    if path.exists():
        raise InputError(f"{path} already exists. Choose another name.")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}.")
    readiness.check_database()
    if not MigrationRecorder(connection).has_table():
        raise InputError("there is no installation here. Check --data-dir or DATABASE_URL.")
    belonging.refuse_strangers()
    # Only its owner can read it, and it takes its name only once it is whole.
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}-", delete=False) as draft:
        try:
            with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                manifest = _write(archive, progress)
            draft.flush()
            os.fsync(draft.fileno())
        except BaseException:
            Path(draft.name).unlink()
            raise
    Path(draft.name).rename(path)
    return manifest


def _write(archive: ZipFile, progress: Progress) -> Manifest:
    """A file is made before its row and deleted after it, so files are copied on both sides of
    the snapshot's moment. The first round takes the bulk, and leaves the other two an instant."""
    copier = _FileCopier(archive, progress)
    copier.copy_new()
    before = copier.copy_new()
    with tables.snapshot():
        files = before | copier.copy_new()
        applied = set(MigrationRecorder(connection).applied_migrations())
        manifest = Manifest(made_at=timezone.now(), migrations=applied, files=files)
        found = tables.tables_after(applied)
        for done, (name, table) in enumerate(found.items(), start=1):
            manifest.tables[name] = _write_table(archive, name, table)
            progress("Copying tables", done, len(found))
    archive.writestr(SECRET_KEY, settings.SECRET_KEY)
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _write_table(archive: ZipFile, name: str, table: tables.Table) -> TableEntry:
    rows = 0
    with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as stream:
        for lines in tables.lines_of(table):
            rows += lines.count("\n")
            stream.write(lines.encode())
    columns, last_id = tables.columns_of(table), tables.last_id_of(table)
    return TableEntry(columns=columns, rows=rows, last_id=last_id)
