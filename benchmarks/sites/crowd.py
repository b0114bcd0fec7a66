"""Informants who label at a steady pace and, like the page's outbox, resend until acknowledged."""

import threading
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self

import requests

from benchmarks.sites.dragoman import Dragoman
from benchmarks.sites.site import Visitor

_PATIENCE = 120  # seconds


class _Phone(Visitor):
    def __init__(self, person: Visitor, crowd: "Crowd") -> None:
        super().__init__(person.url)
        self.session.cookies, self._crowd = person.session.cookies, crowd

    def request(self, method: str, path: str, **options: Any) -> requests.Response:
        started = time.monotonic()
        while True:
            try:
                response = super().request(method, path, **options)
                break
            except requests.RequestException as error:
                self._crowd.errors.append(error)
                if time.monotonic() > started + _PATIENCE:
                    raise
                time.sleep(0.5)
        for answer in options.get("json", {}).get("answers", []):
            self._crowd.acknowledged.append(answer["token"])
            self._crowd.waits.append(time.monotonic() - started)
        return response


class Crowd:
    """Everyone at a site labels, for the length of a `with` block."""

    def __init__(
        self, site: Dragoman, project: int, seconds_each: float, arriving: float = 0
    ) -> None:
        """People begin evenly over the `arriving` seconds, or else over one turn."""
        self._arriving = arriving or seconds_each
        self._site, self._project, self._pace = site, project, seconds_each
        self._threads, self._stopping = ThreadPoolExecutor(len(site.people)), threading.Event()
        self._work: list[Future[None]] = []
        self.acknowledged: list[str] = []
        self.waits: list[float] = []
        self.errors: list[Exception] = []
        self.items: list[int] = []

    @property
    def given_twice(self) -> int:
        return sum(count > 1 for count in Counter(self.items).values())

    def _label(self, place: int) -> None:
        people = self._site.people
        steps = self._site.labelling(self._project, _Phone(people[place], self))
        due = time.monotonic() + self._arriving * place / len(people)
        while not self._stopping.wait(due - time.monotonic()):
            due = max(due, time.monotonic() - self._pace) + self._pace
            self.items.append(next(steps))

    def __enter__(self) -> Self:
        self._work = [self._threads.submit(self._label, n) for n in range(len(self._site.people))]
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        for work in self._work:
            work.result()
