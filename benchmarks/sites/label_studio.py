"""Label Studio 1.23 on SQLite, with everything that calls home switched off."""

import json
from collections.abc import Iterator

from benchmarks.sites.site import INFORMANTS, LABELS, PASSWORD, Site, Visitor

_CHOICES = "".join(f'<Choice value="{label}"/>' for label in LABELS)
_LAYOUT = (
    '<View><Text name="message" value="$text"/>'
    f'<Choices name="level" toName="message">{_CHOICES}</Choices></View>'
)


class LabelStudio(Site):
    name = "Label Studio"

    def start(self) -> None:
        folders = ("LABEL_STUDIO_BASE_DATA_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
        variables = {
            **dict.fromkeys(folders, str(self.folder)),
            **dict.fromkeys(("COLLECT_ANALYTICS", "LATEST_VERSION_CHECK"), "false"),
            **dict.fromkeys(("SENTRY_DSN", "FRONTEND_SENTRY_DSN"), ""),
            "FEATURE_FLAGS_OFFLINE": "true",
        }
        address = ["--internal-host", "127.0.0.1", "--port", self.port]
        self.launch([self.programs / "label-studio", "start", "--no-browser", *address], variables)
        self.wait_for_server()
        for number in range(INFORMANTS):
            self.people.append(Visitor(self.url))
            account = {"email": f"informant{number}@example.org", "password": PASSWORD}
            survey = {"how_find_us": "Other", "elaborate": "benchmark"}
            self.people[-1].get("/user/signup/")
            self.people[-1].post("/user/signup/", data=account | survey, allow_redirects=False)

    def create_project(self) -> int:
        project = {"title": "Pool", "label_config": _LAYOUT}
        return self.people[0].post("/api/projects/", json=project).json()["id"]

    def import_csv(self, project: int, content: bytes) -> None:
        self.people[0].post(f"/api/projects/{project}/import", files={"file": ("p.csv", content)})

    def labelling(self, project: int, person: Visitor) -> Iterator[int]:
        choice = {"from_name": "level", "to_name": "message", "type": "choices"}
        annotation = {"result": [{**choice, "value": {"choices": LABELS[:1]}}]}
        while True:
            asked = person.post(f"/api/dm/actions?id=next_task&project={project}", json={})
            item = asked.json()["id"]
            person.post(f"/api/tasks/{item}/annotations?project={project}", json=annotation)
            yield item

    def labelling_page(self, project: int) -> str:
        return f"/projects/{project}/data?labeling=1"

    def export_all(self, project: int) -> int:
        path = f"/api/projects/{project}/export"
        return len(self.people[0].get(path, exportType="JSON", download_all_tasks="true").json())

    def add_message(self, project: int, text: str) -> None:
        self.people[0].post("/api/tasks/", json={"project": project, "data": {"text": text}})

    def search(self, project: int, word: str) -> int:
        holds = {"filter": "filter:tasks:data.text", "operator": "contains", "type": "String"}
        query = {"filters": {"conjunction": "and", "items": [holds | {"value": word}]}}
        page = self.people[0].get(
            "/api/tasks/", project=project, page=1, page_size=25, query=json.dumps(query)
        )
        return len(page.json()["tasks"])
