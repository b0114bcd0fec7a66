"""Waiting, before a process begins, for what it depends on."""

import logging
import time
from collections.abc import Callable

from django.db import connection

from ml_core.errors import InputError

SECONDS_OF_PATIENCE = 60

logger = logging.getLogger(__name__)


def wait_until(check: Callable[[], None]) -> None:
    """Repeat a check while it refuses, since the machines of a deployment start in any order."""
    deadline, said = time.monotonic() + SECONDS_OF_PATIENCE, ""
    while True:
        try:
            return check()
        except InputError as cause:
            if time.monotonic() > deadline:
                raise
            if str(cause) != said:
                logger.warning("Waiting, because %s", said := str(cause))
        time.sleep(1)


def check_database() -> None:
    """Connect directly, since the pool reports every refusal as a timeout."""
    driver = connection.Database  # type: ignore[attr-defined]
    try:
        driver.connect(**connection.get_connection_params()).close()
    except driver.OperationalError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"the database does not answer. Check DATABASE_URL ({cause}).") from error
