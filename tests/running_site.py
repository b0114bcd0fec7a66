"""A real `dragoman start`, with its Celery workers, on a free port of loopback."""

import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

import psutil

FROM_CHECKOUT = (sys.executable, "-m", "webapp.config.cli")


@dataclass
class Site:
    process: psutil.Popen
    url: str
    first_link: str | None
    database: Path

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.database, timeout=30)) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def worker(self, queue):
        children = [c for c in self.process.children() if c.status() != psutil.STATUS_ZOMBIE]
        return next((child for child in children if queue in child.cmdline()), None)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return result


def embedded_environment(**variables):
    servers = ("DATABASE_URL", "REDIS_URL")
    inherited = {name: value for name, value in os.environ.items() if name not in servers}
    return {**inherited, **variables}


@contextmanager
def running_site(folder, command=FROM_CHECKOUT, **variables):
    output = folder / "output.txt"
    with output.open("w") as stream:
        process = psutil.Popen(
            [*command, "start", "--port", "0", "--data-dir", folder / "data"],
            env=embedded_environment(**variables),
            cwd=folder,
            stdout=stream,
            stderr=subprocess.STDOUT,
        )
    try:
        wait_for(lambda: "is running" in output.read_text() or process.poll() is not None)
        assert process.poll() is None, output.read_text()
        url = re.search(r"http://[\d.:]+", output.read_text())[0]
        assert urlopen(f"{url}/healthz", timeout=60).status == 200
        link = re.search(r"http://\S+/join/\S+", output.read_text())
        yield Site(process, url, link and link[0], folder / "data/dragoman.sqlite3")
    finally:
        if process.poll() is None:
            process.terminate()
        process.wait(30)
    assert "Traceback" not in output.read_text(), output.read_text()
