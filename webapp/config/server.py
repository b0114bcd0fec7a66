"""The web server: alone for `dragoman web`, and with its workers for `dragoman start`."""

import ctypes
import platform
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress

import uvicorn
from django.conf import settings
from django.db import connection
from django.urls import reverse

from ml_core.errors import InputError
from webapp.accounts.invitations import invite_first_account
from webapp.config import data_folder
from webapp.config.addresses import in_a_url, on_the_network
from webapp.config.asgi import application
from webapp.jobs import recovery
from webapp.jobs.models import QUEUE_NAMES
from webapp.jobs.supervisor import supervised_workers
from webapp.operations import readiness
from webapp.projects.erasing import resume_erasures

_CACHE_KILOBYTES = 400
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from malloc.h


def serve(host: str, port: int, has_workers: bool) -> None:
    # uvicorn repeats the signal after it has stopped; this lets the workers be stopped next.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as held:
        if has_workers:
            held.enter_context(data_folder.sole_use(settings.DATA_DIR))
        listener = held.enter_context(_listen(host, port))
        _keep_threads_small()
        readiness.wait_until(readiness.check_database)
        _upgrade()
        _announce(host, listener.getsockname()[1], has_workers)
        if has_workers:
            if connection.vendor == "sqlite":  # so its workers ended with the last start
                recovery.forget_workers()
            held.enter_context(supervised_workers(QUEUE_NAMES))
        resume_erasures()
        connection.close()
        config = uvicorn.Config(
            application,
            lifespan="off",
            log_config=None,
            access_log=False,
            ws_max_size=1024,  # pages only listen
            timeout_keep_alive=180,  # longer than a proxy's, or it may post to a closing socket
            timeout_graceful_shutdown=2,
        )
        uvicorn.Server(config).run([listener])


def _upgrade() -> None:
    """In a process of its own, or this one would hold 20 MB more for having done it."""
    command = [sys.executable, "-P", "-m", "webapp.config.cli", "manage", "upgrade"]
    if subprocess.run(command).returncode:
        raise InputError("it cannot start, for the reason above.")


def _keep_threads_small() -> None:
    """Each would otherwise fill a page cache and a heap of its own, which never shrink."""
    options = settings.DATABASES["default"]["OPTIONS"]
    if connection.vendor == "sqlite":
        options["init_command"] += f"; PRAGMA cache_size=-{_CACHE_KILOBYTES}"
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 2**17)  # or it rises, and large buffers are never given back


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on port {port}: {error}. Try another --port.") from error
    # Connections inherit this. Without it, each small response waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(host: str, port: int, is_alone: bool) -> None:
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    site = f"http://{in_a_url(name)}:{port}"
    print(f"Dragoman is running at {site}/ with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
    for address in () if settings.SITE_URL else on_the_network(host):
        print(f"Phones on the same network reach it at http://{address}:{port}/")
    if token := invite_first_account(is_alone):
        link = (settings.SITE_URL or site) + reverse("join", args=[token])
        print(f"\nOpen this one-time link to make the first account:\n\n  {link}\n")
    sys.stdout.flush()
