"""Telling whether a database, a secret key and stored files belong together.

A mark is made from the key, and kept both in the database and as the name of a file.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import Model
from django.utils.crypto import salted_hmac

from ml_core.errors import InputError
from webapp.accounts.models import User
from webapp.config import storage
from webapp.operations.models import Installation

_IF_MEANT = "If it was changed on purpose, or is lost, run `dragoman manage adopt`."


def _mark() -> str:
    return "installation-" + salted_hmac("installation", "", algorithm="sha256").hexdigest()[:16]


def _has_rows(model: type[Model]) -> bool:
    is_made = model._meta.db_table in connection.introspection.table_names()
    return is_made and model._base_manager.exists()


def is_in_use() -> bool:
    """Until someone has an account, nothing can have been stored."""
    return _has_rows(User)


def is_marked() -> bool:
    return _has_rows(Installation)


@contextmanager
def _reaching_storage() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each kind of storage has errors of its own
        raise InputError(f"the stored files cannot be reached: {error}") from error


def refuse_strangers() -> None:
    if not is_marked():
        return
    if not Installation.objects.filter(mark=_mark()).exists():
        raise InputError(
            "the secret key is not this database's. Give the same DRAGOMAN_SECRET_KEY, or else "
            f"the same --data-dir, everywhere. {_IF_MEANT}"
        )
    with _reaching_storage():
        is_found = default_storage.exists(_mark())
    if not is_found:
        raise InputError(
            "the storage is not this database's. Give the same STORAGE_URL, or else the same "
            f"--data-dir, everywhere. {_IF_MEANT}"
        )


def adopt() -> None:
    """Make the present key and storage this database's."""
    with _reaching_storage():
        storage.touch(_mark())
    Installation.objects.update_or_create(pk=1, defaults={"mark": _mark()})


def settle() -> None:
    if not (is_marked() and is_in_use()):
        adopt()
    refuse_strangers()
