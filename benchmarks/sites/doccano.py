"""doccano 1.8 on SQLite, under gunicorn with the five workers that its own command starts."""

import io
import itertools
import zipfile
from collections.abc import Iterator

from benchmarks.sites.site import INFORMANTS, LABELS, PASSWORD, Site, Visitor, wait_until


class Doccano(Site):
    name = "doccano"
    _stretches = 0

    def start(self) -> None:
        variables = {
            "DOCCANO_HOME": str(self.folder),
            "DATABASE_URL": f"sqlite:///{self.folder}/doccano.sqlite3",
            "MEDIA_ROOT": str(self.folder / "media"),
            "DJANGO_SETTINGS_MODULE": "config.settings.production",
            "STANDALONE": "True",
        }
        doccano = self.programs / "doccano"
        names = [f"informant{number}" for number in range(INFORMANTS)]
        self.launch([doccano, "init"], variables).wait()
        for name in names:
            account = ["--username", name, "--password", PASSWORD]
            self.launch([doccano, "createuser", *account], variables).wait()
        # `doccano webserver` would listen on every address.
        (backend,) = self.programs.parent.glob("lib/*/site-packages/backend")
        options = [f"--bind=127.0.0.1:{self.port}", "--workers=5", f"--chdir={backend}"]
        self.launch([self.programs / "gunicorn", *options, "config.wsgi"], variables)
        self.launch([doccano, "task"], variables)
        self.wait_for_server()
        for name in names:
            self.people.append(Visitor(self.url))
            self.people[-1].post("/v1/auth/login/", json={"username": name, "password": PASSWORD})

    def create_project(self) -> int:
        lead = self.people[0]
        kind = {
            "project_type": "DocumentClassification",
            "resourcetype": "TextClassificationProject",
            "single_class_classification": True,
        }
        created = lead.post("/v1/projects", json={"name": "Pool", "description": "Pool", **kind})
        project = created.json()["id"]
        for key, label in enumerate(LABELS, start=1):
            category = {"text": label, "suffix_key": str(key)}
            lead.post(f"/v1/projects/{project}/category-types", json=category)
        roles = {role["name"]: role["id"] for role in lead.get("/v1/roles").json()}
        for person in self.people[1:]:
            member = {"user": person.get("/v1/me").json()["id"], "role": roles["annotator"]}
            lead.post(f"/v1/projects/{project}/members", json=member)
        return project

    def import_csv(self, project: int, content: bytes) -> None:
        stored = self.people[0].post("/v1/fp/process/", files={"filepond": ("pool.csv", content)})
        columns = {"column_data": "text", "column_label": "label"}
        reading = {"format": "CSV", "encoding": "utf_8", "delimiter": ",", **columns}
        order = {"uploadIds": [stored.text], "task": "DocumentClassification", **reading}
        self._run_task(f"/v1/projects/{project}/upload", order)

    def _run_task(self, path: str, order: object) -> str:
        lead = self.people[0]
        task = lead.post(path, json=order).json()["task_id"]
        wait_until(lambda: lead.get(f"/v1/tasks/status/{task}").json()["ready"])
        if error := lead.get(f"/v1/tasks/status/{task}").json()["error"]:
            raise RuntimeError(error)
        return task

    def labelling(self, project: int, person: Visitor) -> Iterator[int]:
        # It has no queue, so each informant takes a stretch of the list.
        base = f"/v1/projects/{project}"
        label = person.get(f"{base}/category-types").json()[0]["id"]
        self._stretches += 1
        for offset in itertools.count(1000 * self._stretches):
            item = person.get(f"{base}/examples", limit=1, offset=offset).json()["results"][0]["id"]
            person.post(f"{base}/examples/{item}/categories", json={"label": label})
            person.post(f"{base}/examples/{item}/states", json={})
            yield item

    def labelling_page(self, project: int) -> str:
        return f"/projects/{project}/text-classification?page=1"

    def export_all(self, project: int) -> int:
        path = f"/v1/projects/{project}/download"
        task = self._run_task(path, {"format": "JSONL", "exportApproved": False})
        archive = zipfile.ZipFile(io.BytesIO(self.people[0].get(path, taskId=task).content))
        return max(archive.read(name).count(b"\n") for name in archive.namelist())

    def add_message(self, project: int, text: str) -> None:
        self.people[0].post(f"/v1/projects/{project}/examples", json={"text": text})

    def search(self, project: int, word: str) -> int:
        page = self.people[0].get(f"/v1/projects/{project}/examples", q=word, limit=25)
        return len(page.json()["results"])
