"""Dragoman, as `dragoman start` runs it."""

import functools
import json
import random
import re
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.sites.site import INFORMANTS, PASSWORD, Site, Visitor, wait_until
from ml_core.data.text import digest

_JOIN_PATH = re.compile(r"/join/[\w-]+/")
_SLIPS = 0.1
_KNOWN = 200


def _label_of(text: str) -> str:
    return "not_urgent" if digest(text.partition(":")[0]) % 3 else "definitely_urgent"


class Dragoman(Site):
    name = "Dragoman"

    def __init__(self, environment: Path, informants: int = INFORMANTS, **variables: str) -> None:
        super().__init__(environment)
        self.variables, self.data = variables, self.folder / "data"
        self.people = [Visitor(self.url) for _ in range(informants)]

    def start(self) -> None:
        self.start_web()
        wait_until(lambda: _JOIN_PATH.search(self.log.read_text()), 60)
        self._join(self.people[0], self.log.read_text())

    def start_web(self) -> None:
        self.web = self.run("start", "--port", self.port)

    def run(self, *command: object) -> psutil.Popen:
        program = self.programs / "dragoman"
        return self.launch([program, *command, "--data-dir", self.data], self.variables)

    def rows(self, statement: str) -> list[Any]:
        with closing(sqlite3.connect(self.data / "dragoman.sqlite3", timeout=30)) as database:
            return database.execute(statement).fetchall()

    @functools.cached_property
    def program(self) -> Visitor:
        """Another system, with the lead's token."""
        page, program = (
            self.people[0].post("/tokens/", data={"name": "benchmark"}),
            Visitor(self.url),
        )
        program.session.headers["Authorization"] = (
            "Bearer " + re.findall(r"dgm_[\w-]+", page.text)[0]
        )
        return program

    def add_message(self, project: int, text: str) -> None:
        self.program.post(f"/api/projects/{project}/items", json={"items": [{"text": text}]})

    def search(self, project: int, word: str) -> int:
        page = self.program.get(f"/api/projects/{project}/items", q=word, limit=25)
        return len(page.json()["results"])

    def _join(self, person: Visitor, invitation: str) -> None:
        (path,) = _JOIN_PATH.findall(invitation)
        name = f"informant {self.people.index(person)}"
        person.get(path)
        fields = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
        person.post(path, data=fields, allow_redirects=False)

    def create_project(self) -> int:
        lead = self.people[0]
        project = int(lead.post("/projects/new/", data={"name": "Pool"}).url.split("/")[-3])
        link = {"role": "informant", "hours": 1, "admits_at_once": "on"}
        page = lead.post(f"/projects/{project}/people/", data=link)
        for person in self.people[1:]:
            self._join(person, page.text)
        return project

    def create_treebank(self) -> int:
        page = self.people[0].post("/projects/new-treebank/", data={"name": "Trees"})
        return int(page.url.split("/")[-3])

    def import_csv(self, project: int, content: bytes) -> None:
        self.import_file(project, "pool.csv", content)

    def import_file(self, project: int, name: str, content: bytes, **choices: str) -> None:
        self.start_import(project, name, content, **choices)
        wait_until(lambda: f"{name}</bdi>: Added" in self.panel(project, "status"))

    def start_import(self, project: int, name: str, content: bytes, **choices: str) -> None:
        lead = self.people[0]
        preview = lead.post(f"/projects/{project}/import/", files={"file": (name, content)})
        lead.post(preview.url.removeprefix(self.url), data={"confirm": "", **choices})

    def start_of(self, path: str, person: Visitor) -> dict[str, Any]:
        """Return what a page for informants is given to begin with."""
        return json.loads(re.findall(r'id="start"[^>]*>(.*?)</script>', person.get(path).text)[0])

    def panel(self, project: int, name: str) -> str:
        return self.people[0].get(f"/projects/{project}/panels/{name}/").text

    def labelling(self, project: int, person: Visitor) -> Iterator[int]:
        start = self.start_of(self.labelling_page(project), person)
        hand = {item["id"]: item["text"] for item in start["items"]}
        generator = random.Random(start["user"])
        while hand:
            item = next(iter(hand))
            label = _label_of(hand.pop(item))
            answer = {"token": secrets.token_hex(16), "item": item, "action": "label"}
            answer["label"] = "somewhat_urgent" if generator.random() < _SLIPS else label
            delivery = {"user": start["user"], "answers": [{**answer, "milliseconds": 3000}]}
            delivery["listens"] = True
            if len(hand) <= start["refillAt"]:
                delivery |= {"refill": True, "holds": list(hand)}
            reply = person.post(start["url"], json=delivery).json()
            if reply["refused"]:
                raise RuntimeError("A label was refused.")
            if "items" in reply:
                hand = {i["id"]: hand.get(i["id"]) or i["text"] for i in reply["items"]}
            yield item

    def labelling_page(self, project: int) -> str:
        return f"/projects/{project}/label/"

    def export_all(self, project: int) -> int:
        response = self.people[0].request(
            "GET", f"/projects/{project}/export/all.jsonl", stream=True
        )
        return sum(chunk.count(b"\n") for chunk in response.iter_content(2**20))

    def serving_processes(self) -> list[psutil.Process]:
        # The peers have no model, so the workers that encode and train are left out.
        return [self.web, *self.workers("files")]

    def workers(self, queue: str = "") -> list[psutil.Process]:
        found = []
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                if f"-m workers {queue}" in " ".join(process.cmdline()):
                    found.append(process)
        return found

    def peak_megabytes(self, queue: str | None = None) -> int:
        """Return the most memory that a worker, or else the web process, has held. Linux only."""
        process = self.workers(queue)[0] if queue else self.web
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 // 10**6


class DragomanWithTrust(Dragoman):
    """Three labels an item, Dawid-Skene, 4 practice messages, and a pool of 100 hidden checks."""

    name = "Dragoman, with everything on"
    labels_wanted = 3

    def create_project(self) -> int:
        project = super().create_project()
        lead, url = self.people[0], f"/projects/{project}/trust/"
        rules = {"labels_wanted": self.labels_wanted, "overlap": "all", "overlap_percent": 20}
        lead.post(
            url, data=rules | {"aggregation": "dawid-skene", "check_every": 10, "pass_mark": 70}
        )
        known = (f"Known {number}: call 3412 {number:04}" for number in range(_KNOWN))
        rows = "".join(f"{text},{_label_of(text)}\n" for text in known)
        self.import_file(project, "known.csv", f"text,label\n{rows}".encode())
        self.for_everyone = range(1, _KNOWN + 1)  # the first ids of an empty database
        for purpose in ["practice"] + ["check"] * 10:
            lead.post(f"{url}questions/", data={"purpose": purpose})
        return project
