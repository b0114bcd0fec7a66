"""Making an installation from a backup, on either kind of database and storage."""

import os
import zlib
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from pydantic import ValidationError

from ml_core.errors import InputError
from ml_core.progress import Progress, silent
from webapp.config import data_folder, sql, storage
from webapp.jobs import recovery
from webapp.operations import belonging, readiness, tables
from webapp.operations.backups import FORMAT_VERSION, MANIFEST, SECRET_KEY, Manifest
from webapp.operations.upgrading import one_at_a_time, refuse_newer

_NEVER = "and one is never overwritten"
_UNFINISHED = "restoring"  # a file that says that those beside it may be replaced


def restore(path: Path, progress: Progress = silent) -> Manifest:
    """The rows come last and in one transaction, so one that fails can be run again."""
    readiness.check_database()
    try:
        with ZipFile(path) as archive, data_folder.sole_use(settings.DATA_DIR), one_at_a_time():
            manifest = _checked(archive, path)
            _clear_unused_database()
            storage.touch(_UNFINISHED)
            for done, (name, entry) in enumerate(manifest.files.items(), start=1):
                _restore_file(archive, name, entry)
                progress("Restoring files", done, len(manifest.files))
            if not os.environ.get("DRAGOMAN_SECRET_KEY"):
                data_folder.keep_secret_key(settings.DATA_DIR, archive.read(SECRET_KEY).decode())
            latest = dict(sorted(manifest.migrations))  # of each app
            MigrationExecutor(connection).migrate(list(latest.items()))
            _restore_tables(archive, manifest, progress)
            call_command("migrate", verbosity=0, skip_checks=True)
    except (BadZipFile, zlib.error, ValidationError) as error:
        raise InputError(f"{path} is not a Dragoman backup, or is damaged.") from error
    recovery.forget_workers()
    sql.execute("ANALYZE" if connection.vendor == "postgresql" else "PRAGMA wal_checkpoint")
    return manifest


def _checked(archive: ZipFile, path: Path) -> Manifest:
    if MANIFEST not in archive.namelist():
        raise BadZipFile
    manifest = Manifest.model_validate_json(archive.read(MANIFEST))
    if manifest.format_version > FORMAT_VERSION:
        raise InputError(f"{path} is from a newer Dragoman. Install that version or a later one.")
    refuse_newer(manifest.migrations, MigrationExecutor(connection), str(path))
    _refuse_to_overwrite()
    if os.environ.get("DRAGOMAN_SECRET_KEY", "") not in ("", archive.read(SECRET_KEY).decode()):
        raise InputError(
            "links and phones' unsent answers are signed with the backup's own key. Set "
            f"DRAGOMAN_SECRET_KEY to what `unzip -p {path} {SECRET_KEY}` prints."
        )
    names = [PurePosixPath(name) for name in manifest.files]
    if any(name.is_absolute() or ".." in name.parts for name in names) or archive.testzip():
        raise BadZipFile
    return manifest


def _refuse_to_overwrite() -> None:
    is_embedded = connection.vendor == "sqlite"
    if belonging.is_in_use():
        cure = "a new --data-dir" if is_embedded else "an empty database in DATABASE_URL"
        raise InputError(f"there is already an installation here, {_NEVER}. Give {cure}.")
    if not is_embedded and (settings.DATA_DIR / data_folder.DATABASE).exists():
        raise InputError(
            f"{settings.DATA_DIR} holds an installation, {_NEVER}. Give a new --data-dir."
        )
    folders, files = storage.listing("")
    if folders and _UNFINISHED not in files:
        raise InputError(
            f"the storage holds an installation's files, {_NEVER}. Give a new --data-dir, or a "
            "new folder in STORAGE_URL."
        )


def _clear_unused_database() -> None:
    """A web process that was started first has made tables, perhaps newer than the backup's."""
    executor = MigrationExecutor(connection)
    if applied := set(executor.loader.applied_migrations):
        refuse_newer(applied, executor, "the database")
        found = tables.tables_after(applied)
        with connection.schema_editor() as editor:
            for name in found:
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})
            executor.recorder.flush()


def _restore_file(archive: ZipFile, name: str, entry: str) -> None:
    default_storage.delete(name)  # from a restore that failed, since names are never used twice
    with archive.open(entry) as stream:
        default_storage.save(name, File(stream))


@transaction.atomic
def _restore_tables(archive: ZipFile, manifest: Manifest, progress: Progress) -> None:
    found = tables.tables_after(manifest.migrations)
    for done, (name, entry) in enumerate(manifest.tables.items(), start=1):
        with archive.open(f"tables/{name}.jsonl") as lines:
            tables.fill(found[name], entry.columns, lines)
        if entry.last_id:
            tables.set_last_id(found[name], entry.last_id)
        progress("Restoring tables", done, len(manifest.tables))
    default_storage.delete(_UNFINISHED)
