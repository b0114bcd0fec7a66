"""Dragoman, as `dragoman start` runs it, with every default."""

import json
import re
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from benchmarks.sites.site import INFORMANTS, PASSWORD, Site, Visitor, wait_until

_JOIN_PATH = re.compile(r"/join/[\w-]+/")
_REFILL_AT = 4  # as in label.js


class Dragoman(Site):
    name = "Dragoman"

    def start(self) -> None:
        command = [self.programs / "dragoman", "start", "--port", self.port, "--data-dir", "data"]
        self.launch(command, {})
        wait_until(lambda: _JOIN_PATH.search(self.log.read_text()), 60)
        self.people = [Visitor(self.url) for _ in range(INFORMANTS)]
        self._join(self.people[0], self.log.read_text())

    def _join(self, person: Visitor, invitation: str) -> None:
        (path,) = _JOIN_PATH.findall(invitation)
        name = f"informant {self.people.index(person)}"
        person.get(path)
        fields = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
        person.post(path, data=fields, allow_redirects=False)

    def create_project(self) -> int:
        lead = self.people[0]
        project = int(lead.post("/projects/new/", data={"name": "Pool"}).url.split("/")[-3])
        for person in self.people[1:]:
            page = lead.post(f"/projects/{project}/people/", data={"role": "informant"})
            self._join(person, page.text)
        return project

    def create_treebank(self) -> int:
        page = self.people[0].post("/projects/new-treebank/", data={"name": "Trees"})
        return int(page.url.split("/")[-3])

    def import_csv(self, project: int, content: bytes) -> None:
        self.import_file(project, "pool.csv", content)

    def import_file(self, project: int, name: str, content: bytes, **choices: str) -> None:
        lead = self.people[0]
        preview = lead.post(f"/projects/{project}/import/", files={"file": (name, content)})
        lead.post(preview.url.removeprefix(self.url), data={"confirm": "", **choices})
        wait_until(lambda: f"{name}</bdi>: Added" in self.panel(project, "status"))

    def start_of(self, path: str, person: Visitor) -> dict[str, Any]:
        """Return what a page for informants is given to begin with."""
        return json.loads(re.findall(r'id="start"[^>]*>(.*?)</script>', person.get(path).text)[0])

    def panel(self, project: int, name: str) -> str:
        return self.people[0].get(f"/projects/{project}/panels/{name}/").text

    def labelling(self, project: int, person: Visitor) -> Iterator[int]:
        start = self.start_of(self.labelling_page(project), person)
        hand = [item["id"] for item in start["items"]]
        while hand:
            item = hand.pop(0)
            label = "not_urgent" if item % 3 else "definitely_urgent"
            answer = {"token": secrets.token_hex(16), "item": item, "action": "label"}
            delivery = {
                "user": start["user"],
                "answers": [{**answer, "label": label}],
                "refill": len(hand) <= _REFILL_AT,
            }
            reply = person.post(start["url"], json=delivery).json()
            if reply["refused"]:
                raise RuntimeError("A label was refused.")
            hand = [item["id"] for item in reply["items"]] if "items" in reply else hand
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
        return [self.roots[0], self.worker("files")]

    def worker(self, queue: str) -> psutil.Process:
        return next(child for child in self.roots[0].children() if queue in child.cmdline())

    def peak_megabytes(self, queue: str | None = None) -> int:
        """Return the most memory that a worker, or else the web process, has held. Linux only."""
        process = self.worker(queue) if queue else self.roots[0]
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 // 10**6
