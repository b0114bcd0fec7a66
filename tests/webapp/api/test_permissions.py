"""Every operation, as everyone."""

import re

from django.db import transaction
from django.test import Client
from django.urls import reverse

from tests.site import Informant, Program, import_text
from webapp.api.models import Token
from webapp.api.root import api
from webapp.projects.lifecycle import create_project
from webapp.projects.models import Project

FOR_INFORMANTS = {"get_project", "list_annotations", "add_annotations", "take_hand"}
FOR_REVIEWERS = FOR_INFORMANTS | {"get_item"}
BODIES = {
    "add_items": {"items": [{"text": "a"}]},
    "add_annotations": {"annotations": [{"item": 1, "label": None}]},
    "predict_texts": {"texts": ["a"]},
    "create_export": {"format": "csv"},
}


def operations(project):
    for path, methods in api.get_openapi_schema()["paths"].items():
        url = re.sub(
            r"{\w+}",
            "1",
            path.format_map(Slots(project_id=project.pk, item_id=project.last_item_id)),
        )
        for method, operation in methods.items():
            yield operation["summary"].lower().replace(" ", "_"), method, url


class Slots(dict):
    def __missing__(self, name):
        return 1


def status(program, name, method, url, file):
    with transaction.atomic():
        if name == "import_file":
            response = program.client.post(url, {"file": file("a.csv", "text\na\n").open()})
        else:
            response = program.send(method, url, BODIES.get(name))
        transaction.set_rollback(True)
    return response.status_code


def test_without_a_token_all_but_the_description_answers_401(project, lead_client):
    assert Client().get("/api/openapi.json").json()["openapi"].startswith("3.")
    asked = [(method, url) for _, method, url in operations(project)]
    for method, url in [*asked, ("get", "/api/"), ("patch", "/api/projects"), ("get", "/api/x")]:
        for client in Client(), lead_client, Client(headers={"Authorization": "Bearer wrong"}):
            assert getattr(client, method)(url).status_code == 401, url
    assert Client().get("/api/docs").status_code == 401
    assert "//" not in re.sub(
        r"(?s)<script type.*?</script>", "", lead_client.get("/api/docs").text
    )


def test_each_role_may_do_what_it_may_on_the_pages(project, lead, file):
    import_text(project, "text\nhelp\n")
    memberships = {
        "informant": {},
        "reviewer": {"role": "reviewer"},
        "waiting": {"role": "lead", "admission": "waiting"},
        "removed": {"role": "lead", "admission": "removed"},
    }
    people = {n: Program(Informant(project, n, **m).user, project) for n, m in memberships.items()}
    people["elsewhere"] = Program(lead, create_project(Project(name="Other"), lead), is_scoped=True)
    for name, method, url in operations(project):
        if url == "/api/projects":
            continue
        found = {person: status(p, name, method, url, file) for person, p in people.items()}
        assert [found[person] for person in ("waiting", "removed", "elsewhere")] == [403, 404, 404]
        assert (found["informant"] != 403) == (name in FOR_INFORMANTS), name
        assert (found["reviewer"] != 403) == (name in FOR_REVIEWERS), name
        assert status(Program(lead, project), name, method, url, file) != 403
    listed = {n: len(p.send("get", "/api/projects").json()["results"]) for n, p in people.items()}
    assert listed == {"informant": 1, "reviewer": 1, "waiting": 0, "removed": 0, "elsewhere": 1}
    assert {
        p.send("post", "/api/projects", {"name": "a"}).status_code for p in people.values()
    } == {403}


def test_only_a_lead_sees_numbers_columns_and_guesses(project):
    import_text(project, "text,phone\ncall 3412 5678,555\n")
    reviewer = Program(Informant(project, role="reviewer").user, project)
    seen = reviewer.get(f"items/{project.last_item_id}")
    assert (seen["text"], seen["meta"], seen["split"]) == ("call •••• ••••", {}, None)
    assert reviewer.post("hand").json()[0]["text"] == seen["text"]


def test_a_token_is_shown_once_and_ends_with_revoking_or_a_new_password(lead, lead_client):
    def made():
        secret = lead_client.post(reverse("tokens"), {"name": "gateway"}).context["secret"]
        assert secret not in lead_client.get(reverse("tokens")).text + str(Token.objects.values())
        return Client(headers={"Authorization": f"Bearer {secret}"})

    first, second = made(), made()
    lead_client.post(reverse("tokens"), {"revoke": Token.objects.earliest("pk").pk})
    assert [c.get("/api/projects").status_code for c in (first, second)] == [401, 200]
    assert second.get("/").status_code == 302
    lead.set_password("another")
    lead.save()
    assert second.get("/api/projects").status_code == 401
