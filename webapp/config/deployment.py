"""The settings that differ between a laptop and a server, read from the environment."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.errors import InputError
from webapp.config import data_folder

_SHORTEST_KEY = 50
# A machine that vanishes inside a transaction would keep its locks, and stop all labelling.
_SESSION = "-c idle_in_transaction_session_timeout=20s -c jit=off"
# And a connection to one that has vanished would wait for hours.
_LIVENESS = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}


def listed(variable: str, default: str) -> list[str]:
    return [entry.strip() for entry in (os.environ.get(variable) or default).split(",")]


def encoders() -> list[str]:
    return listed("DRAGOMAN_ENCODERS", DEFAULT_ENCODER)


def _url(variable: str, schemes: tuple[str, ...], example: str) -> str:
    url = os.environ.get(variable, "")
    if url and urlsplit(url).scheme not in schemes:
        raise InputError(f"{variable} must look like {example}.")
    return url


def database(data_dir: Path) -> dict[str, Any]:
    if url := _url("DATABASE_URL", ("postgres", "postgresql"), "postgresql://user:word@host/name"):
        try:
            chosen: dict[str, Any] = dict(dj_database_url.parse(url, conn_health_checks=True))
        except ValueError:  # its message would repeat the password
            raise InputError("DATABASE_URL is malformed. Percent-encode its password.") from None
        # It gives up in time for Prometheus to be told, within its ten seconds.
        pool = {"min_size": 1, "max_size": 12, "timeout": 6, "reconnect_timeout": 4}
        own = chosen.get("OPTIONS") or {}
        usual = {"pool": pool, "options": _SESSION, "prepare_threshold": 2, **_LIVENESS}
        return chosen | {"OPTIONS": usual | own}
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": data_folder.private_file(data_dir / data_folder.DATABASE),
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A deferred transaction fails at once if it later needs to write.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
            "PRAGMA secure_delete=ON",
        },
    }


def broker(data_dir: Path) -> dict[str, Any]:
    if url := _url("REDIS_URL", ("redis", "rediss"), "redis://:word@host:6379/0"):
        options = {"max_retries": 0, "socket_timeout": 5, "socket_connect_timeout": 2}
        chosen = {"broker_url": url, "broker_transport_options": options}
        if url.startswith("rediss"):  # left to itself, kombu checks no certificate
            chosen["broker_use_ssl"] = {"ssl_cert_reqs": "required"}
        return chosen
    return {
        "broker_url": "localhost",  # unused, but kombu warns of its absence
        "broker_transport": "webapp.jobs.sqlite_transport:Transport",
        "broker_transport_options": {"path": data_dir / "broker.sqlite3"},
    }


def _bucket_url() -> str:
    return _url("STORAGE_URL", ("s3",), "s3://bucket/folder")


def storage() -> dict[str, Any]:
    if not (url := _bucket_url()):
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    bucket, folder = urlsplit(url).netloc, urlsplit(url).path.strip("/")
    options = {"bucket_name": bucket, "location": folder, "max_memory_size": 2**22}
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}


def secret_key(data_dir: Path) -> str:
    key = os.environ.get("DRAGOMAN_SECRET_KEY")
    if not (key or _bucket_url()):
        return data_folder.secret_key(data_dir)
    if len(key or "") < _SHORTEST_KEY:
        raise InputError(
            f"set DRAGOMAN_SECRET_KEY to at least {_SHORTEST_KEY} random characters, the same on "
            "every machine. `openssl rand -hex 32` makes some."
        )
    return key or ""


def site_url() -> str:
    url = _url("DRAGOMAN_URL", ("http", "https"), "https://labels.example.org").rstrip("/")
    if urlsplit(url).path:
        raise InputError("DRAGOMAN_URL takes no path: the site needs a host name of its own.")
    return url
