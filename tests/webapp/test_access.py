"""Every route, as everyone. A route with no rule here fails the test."""

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from tests.invented import as_conllu, trees
from tests.site import Informant, TreeInformant, import_text, listen, run_jobs, start_import
from webapp.accounts import invitations, resets
from webapp.config.asgi import socket_routes
from webapp.jobs.models import Job
from webapp.projects.lifecycle import create_project
from webapp.projects.models import Project

LEADS = {"lead"}
REVIEWERS = LEADS | {"reviewer"}
MEMBERS = REVIEWERS | {"informant"}
ADMINISTRATORS = {"lead", "outsider"}
SIGNED_IN = MEMBERS | {"waiting", "removed", "outsider"}
EVERYONE = SIGNED_IN | {"stranger"}
KEY_HOLDERS = set()  # no sign-in opens it


def each(people, names):
    return dict.fromkeys(names.split(), people)


OF_MESSAGES = """triage alerts items triage-act erase-message
    model version compare pin version-download try trial"""
RULES = {
    **each(EVERYONE, "sign-in sign-out join reset"),
    **each(SIGNED_IN, "home tokens reference"),
    **each(ADMINISTRATORS, "create create-treebank sample workers"),
    **each(MEMBERS | {"waiting"}, "waiting"),
    **each(MEMBERS, "overview label quick answers past credit correct own-sentence"),
    **each(KEY_HOLDERS, "late-answers"),
    **each(REVIEWERS, "review item question sentence"),
    **each(LEADS, "live panel sentences tuning retry settings wording"),
    **each(LEADS, "import preview discard export download votes credits trust draw-questions"),
    **each(LEADS, "dataset delete-dataset erase methods method run run-download"),
    **each(LEADS, OF_MESSAGES),
    **each(LEADS, "people person admit remove reset-link revoke"),
}
ONLY_FOR = {
    **each("messages", OF_MESSAGES),
    **each("treebank", "quick own-sentence sentence sentences tuning"),
}


def routes(patterns, converters=()):
    for pattern in patterns:
        names = (*converters, *pattern.pattern.converters)
        if isinstance(pattern, URLResolver) and pattern.namespace == "api":
            continue  # tests/webapp/api tries these, with tokens
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, names)
        else:
            yield pattern.name, names


def cast_of(project, lead):
    people = {
        "lead": Informant(project, lead.username),
        "reviewer": Informant(project, "reviewer", role="reviewer"),
        "informant": Informant(project),
        "waiting": Informant(project, "waiting", role="lead", admission="waiting"),
        "removed": Informant(project, "removed", role="lead", admission="removed"),
    }
    outsider = type(lead).objects.create_superuser("outsider")
    people["outsider"] = Informant(create_project(Project(name="Other"), outsider), "outsider")
    return people


def route_values(project):
    """Give every member an answer of their own, and every route something real to find."""
    text = as_conllu(trees(1))
    file = ("a.conllu", text) if project.is_treebank else ("a.csv", "text\nhelp\n")
    import_text(project, file[1], name=file[0])
    item = {"id": project.items.get().pk, "base": ""}
    for name in MEMBERS:
        if project.is_treebank:
            TreeInformant(project, name).save(item, text)
        else:
            Informant(project, name).answer(item, label="not_urgent")
    Informant(project, "lead").visit(
        "export", format="conllu" if project.is_treebank else "csv", content="labelled"
    )
    run_jobs("export")
    run = project.runs.create(
        author=project.memberships.first().user,
        method="parser",
        settings={},
        inputs={},
        ending="done",
    )
    version = project.versions.create(number=1, labels=vars(project.label_set), threshold=0.5)
    upload, other = start_import(project, file[1], file[0]), Informant(project, "other")
    Job.objects.filter(kind="import").update(state="failed")
    invitations.invite(project, "informant")
    return {
        "project_id": project.pk,
        "item_id": item["id"],
        "upload_id": upload.pk,
        "job_id": Job.objects.get(kind="import").pk,
        "member_id": other.member.pk,
        "invitation_id": project.invitations.get().pk,
        "number": 1,
        "run_id": run.pk,
        "method": "parser",
        "trial_id": project.trials.create(version=version, texts=[]).pk,
        "name": "status",
        "scope": "all",
        "extension": "conllu" if project.is_treebank else "csv",
        "join": invitations.invite(project, "informant"),
        "reset": resets.token_for(project.memberships.get(user__username="lead"), other.user),
    }


def outcome(user, url):
    """Say how a GET and a POST are refused, or return "in". Neither leaves a trace."""
    found = set()
    for method in "get", "post":
        with transaction.atomic():
            client = Client()
            if user:
                client.force_login(user)
            response = getattr(client, method)(url)
            transaction.set_rollback(True)
        onward = response.get("Location", "")
        if onward.startswith("/sign-in/?next=") or (
            onward.endswith("/waiting/") and "join" not in url
        ):
            found.add("sign in" if "sign-in" in onward else "wait")
        elif response.status_code == 401:
            found.add("sign in")
        elif response.status_code != 405:
            found.add(response.status_code if response.status_code in (403, 404) else "in")
    (only,) = found
    return only


def expected(name, person, project, is_in_project):
    refusals = {"stranger": "sign in", "waiting": "wait", "removed": 404, "outsider": 404}
    if person in RULES[name]:
        return "in" if ONLY_FOR.get(name, project.kind) == project.kind else 404
    if RULES[name] is KEY_HOLDERS:
        return 403
    return refusals.get(person, 403) if is_in_project or person == "stranger" else 403


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("kind", ["project", "treebank"])
def test_every_route_lets_in_those_that_its_rule_names_and_nobody_else(kind, lead, request):
    project = request.getfixturevalue(kind)
    people, values = cast_of(project, lead), route_values(project)
    pages = list(routes(get_resolver().url_patterns))
    assert sorted(name for name, _ in [*pages, *routes(socket_routes)]) == sorted(RULES)
    for name, converters in pages:
        url = reverse(name, kwargs={c: values[name if c == "token" else c] for c in converters})
        found = {p: outcome(people[p].user if p in people else None, url) for p in EVERYONE}
        assert found == {
            p: expected(name, p, project, "project_id" in converters) for p in found
        }, name
    for socket in socket_routes:
        route = str(socket.pattern).replace("<int:project_id>", "{}")
        clients = {"stranger": Client(), **{name: p.client for name, p in people.items()}}
        heard = {
            p for p, client in clients.items() if listen(client, project, route=route) == "changed"
        }
        assert heard == RULES[socket.name]


def test_nothing_of_another_project_is_found_through_ones_own(project, treebank, lead_client):
    theirs = route_values(project) | {"project_id": treebank.pk}
    for name, converters in routes(get_resolver().url_patterns):
        if any(c == "number" or c.endswith("_id") for c in converters[1:]):
            response = lead_client.post(reverse(name, kwargs={c: theirs[c] for c in converters}))
            assert response.status_code == 404 or name in (
                "retry",
                "revoke",
                "discard",
                "delete-dataset",
            ), name
    assert project.datasets.exists()
    assert project.uploads.filter(pk=theirs["upload_id"]).exists()
    assert project.invitations.count() == 2
    assert Job.objects.get(pk=theirs["job_id"]).state == "failed"


def test_informants_make_no_projects(project):
    client = Informant(project).client
    assert client.post(reverse("create"), {"name": "Mine"}).status_code == 403
    assert client.post(reverse("sample")).status_code == 403
    assert Project.objects.count() == 1


def test_a_strangers_large_body_is_refused_unread(client, db):
    assert client.post(reverse("sign-in"), {"username": "x" * 200_000}).status_code == 413


def test_health_needs_no_account(client, db):
    assert client.get("/healthz").status_code == 200


def test_pages_load_nothing_from_elsewhere(lead_client):
    headers = lead_client.get("/").headers
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"


def test_a_project_number_too_large_for_the_database_is_not_found(lead_client):
    assert lead_client.get(reverse("overview", args=[10**30])).status_code == 404
