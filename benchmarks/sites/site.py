"""What every site under test can do, and how its processes are measured."""

import os
import socket
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import psutil
import requests

PASSWORD = "for-benchmarks-alone"
LABELS = ("Extremely urgent", "Definitely urgent", "Somewhat urgent", "Not urgent")
INFORMANTS = 8


def wait_until(condition: Callable[[], Any], seconds: float = 900, pause: float = 0.5) -> Any:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Nothing happened for {seconds} s.")
        time.sleep(pause)
    return result


class Visitor:
    """One person's cookies. All three sites are built on Django, and guard their forms alike."""

    def __init__(self, url: str) -> None:
        self.url, self.session = url, requests.Session()
        self.session.trust_env = False

    def request(self, method: str, path: str, **options: Any) -> requests.Response:
        headers = {"X-CSRFToken": self.session.cookies.get("csrftoken", "")}
        response = self.session.request(
            method, self.url + path, headers=headers, timeout=900, **options
        )
        response.raise_for_status()
        return response

    def get(self, path: str, **query: object) -> requests.Response:
        return self.request("GET", path, params=query)

    def post(self, path: str, **options: Any) -> requests.Response:
        return self.request("POST", path, **options)


class Site(ABC):
    """A server with an empty database, for the length of a `with` block."""

    name: str
    labels_wanted = 1  # for each item
    for_everyone = range(0)  # the ids of practice and check items

    def __init__(self, environment: Path) -> None:
        self.programs = environment.absolute() / "bin"
        self._temporary = TemporaryDirectory(prefix="dragoman-benchmark-")
        self.folder = Path(self._temporary.name)
        self.log = self.folder / "log.txt"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.roots: list[psutil.Popen] = []
        self.people: list[Visitor] = []  # the first is the lead

    @abstractmethod
    def start(self) -> None:
        """Launch the server, and sign in the lead."""

    @abstractmethod
    def create_project(self) -> int:
        """Make a project with the four urgency labels, which all the informants may label."""

    @abstractmethod
    def import_csv(self, project: int, content: bytes) -> None:
        """Return once every row is in."""

    @abstractmethod
    def labelling(self, project: int, person: Visitor) -> Iterator[int]:
        """At each step, label an item, be ready with the next, and yield the labelled one's id."""

    @abstractmethod
    def labelling_page(self, project: int) -> str: ...

    @abstractmethod
    def export_all(self, project: int) -> int:
        """Download the whole pool, and return the number of rows."""

    @abstractmethod
    def add_message(self, project: int, text: str) -> None: ...

    @abstractmethod
    def search(self, project: int, word: str) -> int:
        """Fetch the first 25 messages that hold a word, and return how many came."""

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException as error:
            self.__exit__(error)
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        if exception and exception[0]:
            print(self.log.read_text()[-4000:], file=sys.stderr)
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(self.roots)
        self._temporary.cleanup()

    def launch(self, command: Sequence[object], variables: dict[str, str]) -> psutil.Popen:
        with self.log.open("a") as log:
            process = psutil.Popen(
                list(map(str, command)),
                env={**os.environ, **variables},
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.roots.append(process)
        return process

    def wait_for_server(self) -> None:
        def is_listening() -> bool:
            with socket.socket() as probe:
                return not probe.connect_ex(("127.0.0.1", self.port))

        wait_until(is_listening, 300)

    def processes(self) -> list[psutil.Process]:
        running = [root for root in self.roots if root.poll() is None]
        return [*running, *(child for root in running for child in root.children(recursive=True))]

    def serving_processes(self) -> list[psutil.Process]:
        """Those whose work has a counterpart in every site."""
        return self.processes()

    @contextmanager
    def cpu_seconds(self) -> Iterator[Callable[[], float]]:
        """Yield a function that gives the CPU time that the block has cost the server."""

        def total() -> float:
            return sum(sum(process.cpu_times()[:4]) for process in self.serving_processes())

        readings = [total()]
        yield lambda: readings[1] - readings[0]
        readings.append(total())
