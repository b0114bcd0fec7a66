"""Checking, before a process begins, that it shares a database and files with the others."""

import logging
import time
from collections.abc import Callable

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError, connection
from django.utils.crypto import salted_hmac

from ml_core.errors import InputError

SECONDS_OF_PATIENCE = 60

logger = logging.getLogger(__name__)


def wait_while(trouble: Callable[[], str]) -> None:
    """The machines of a deployment start in any order."""
    deadline, said = time.monotonic() + SECONDS_OF_PATIENCE, ""
    while cause := trouble():
        if time.monotonic() > deadline:
            raise InputError(cause)
        if cause != said:
            logger.warning("Waiting, because %s", said := cause)
        time.sleep(1)


def trouble_connecting() -> str:
    try:
        connection.ensure_connection()
    except OperationalError:
        return "the database does not answer. Check DATABASE_URL, and that it is running."
    return ""


def mark() -> str:
    """It is made from the secret key, so finding it shows that the key is shared too."""
    return "installation-" + salted_hmac("installation", "", algorithm="sha256").hexdigest()[:16]


def mark_storage() -> None:
    try:
        if not default_storage.exists(mark()):
            default_storage.save(mark(), ContentFile(b""))
    except Exception as error:
        raise InputError(f"files cannot be stored: {error}") from error
