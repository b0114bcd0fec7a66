"""Bringing the database up to this version, and telling whether it is."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from ml_core.errors import InputError
from webapp.config.data_folder import drop_copies_from_before_upgrades
from webapp.operations import belonging
from webapp.projects.query_plans import assume_large_projects

_LOCK = 0x647261676F  # any number that no other program takes


def upgrade() -> None:
    with one_at_a_time():
        executor = MigrationExecutor(connection)
        refuse_newer(set(executor.loader.applied_migrations), executor, "the database")
        if is_behind(executor):
            copy = _copy_embedded_database(executor)
            call_command("migrate", verbosity=0, skip_checks=True)
            drop_copies_from_before_upgrades(settings.DATA_DIR, but=copy)
        assume_large_projects()
        belonging.settle()


def is_behind(executor: MigrationExecutor) -> bool:
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def refuse_newer(applied: set[tuple[str, str]], executor: MigrationExecutor, what: str) -> None:
    if applied - set(executor.loader.graph.nodes):
        raise InputError(f"{what} is from a newer Dragoman. Install that version or a later one.")


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Several web processes may start at once."""
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "upgrade.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_LOCK])


def _copy_embedded_database(executor: MigrationExecutor) -> Path | None:
    """It is named for the goal, so a second try cannot replace it with a half-migrated one."""
    if connection.vendor != "sqlite" or not executor.loader.applied_migrations:
        return None
    copy = settings.DATA_DIR / f"before-upgrade-{len(executor.loader.graph.nodes)}.sqlite3"
    if not copy.exists():
        (draft := copy.with_suffix(".draft")).unlink(missing_ok=True)
        draft.touch(mode=0o600)
        try:
            with closing(sqlite3.connect(draft)) as target:
                connection.connection.backup(target)
        except sqlite3.Error as error:
            draft.unlink()
            raise InputError(f"no copy could be made, so nothing was upgraded: {error}.") from error
        draft.rename(copy)
    print(f"Upgrading the database. A copy of it as it was is in {copy}.", file=sys.stderr)
    return copy
