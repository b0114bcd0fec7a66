"""Dragoman as docker/compose.yaml runs it, but as plain processes and with no proxy."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.sites.dragoman import Dragoman


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Production(Dragoman):
    name = "PostgreSQL and Redis"
    hosts = 1  # each runs `dragoman worker`

    def start(self) -> None:
        self.cluster, self.redis_port = self.data.with_name("postgres"), _free_port()
        self.cluster.mkdir()
        if not os.geteuid():  # PostgreSQL refuses to run as root
            self.cluster.parent.chmod(0o711)
            shutil.chown(self.cluster, "postgres")
        self.variables |= {
            "DATABASE_URL": f"postgresql://dragoman@/postgres?host={self.cluster}",
            "REDIS_URL": f"redis://127.0.0.1:{self.redis_port}/0",
        }
        self._postgres("initdb", "--auth=trust", "--username=dragoman", "-E", "UTF8", "--no-locale")
        self.start_postgres()
        self.start_redis()
        for _ in range(self.hosts):
            self.run("worker")
        super().start()

    def start_web(self) -> None:
        self.web = self.run("web", "--port", self.port)

    def start_redis(self) -> None:
        options = ["--bind", "127.0.0.1", "--port", self.redis_port, "--save", ""]
        self.redis = self.launch(["redis-server", *options], {})

    def start_postgres(self) -> None:
        """Do nothing if it is running."""
        try:
            self._postgres("pg_ctl", "status")
        except subprocess.CalledProcessError:
            options = f"-k {self.cluster} -c listen_addresses= -c shared_buffers=1GB"
            self._postgres("pg_ctl", "start", "-o", options)

    def stop_postgres(self) -> None:
        """As a power cut would: it must recover from its log."""
        self._postgres("pg_ctl", "stop", "-m", "immediate")

    def _postgres(self, program: str, *arguments: str) -> None:
        found = max(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
        user = None if os.geteuid() else "postgres"
        with self.log.open("a") as log:
            command = [str(found), "-D", str(self.cluster / "data"), *arguments]
            subprocess.run(command, user=user, cwd="/", stdout=log, stderr=log, check=True)

    def rows(self, statement: str) -> list[Any]:
        with psycopg.connect(self.variables["DATABASE_URL"]) as database:
            return database.execute(statement).fetchall()

    def __exit__(self, *exception: object) -> None:
        with suppress(subprocess.CalledProcessError):
            self.stop_postgres()
        super().__exit__(*exception)
