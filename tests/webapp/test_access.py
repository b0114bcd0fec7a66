import pytest
from django.urls import reverse

from tests.site import Informant, start_import
from webapp.config.urls import in_project
from webapp.projects.lifecycle import create_project
from webapp.projects.models import Project

FOR_INFORMANTS = {"overview", "label", "quick", "answers"}
ROUTE_VALUES = {"name": "status", "scope": "all", "extension": "csv", "job_id": 1}


@pytest.fixture(params=in_project, ids=lambda route: route.name)
def route(request, project):
    values = {**ROUTE_VALUES, "upload_id": start_import(project, "text\nhelp\n").pk, "item_id": 1}
    arguments = {name: values[name] for name in request.param.pattern.converters}
    name = request.param.name
    return name, reverse(name, kwargs={"project_id": project.pk, **arguments})


def statuses(client, url):
    return {client.get(url).status_code, client.post(url).status_code} - {405}


def test_strangers_are_sent_to_sign_in(client, route):
    _, url = route
    for response in client.get(url), client.post(url):
        assert response.url.startswith(reverse("sign-in"))


def test_members_of_another_project_learn_nothing(client, route, django_user_model):
    other = django_user_model.objects.create_superuser("other")
    create_project(Project(name="Other"), other)
    client.force_login(other)
    assert statuses(client, route[1]) == {404}


def test_informants_only_label(project, route):
    name, url = route
    is_refused = statuses(Informant(project).client, url) == {403}
    assert is_refused == (name not in FOR_INFORMANTS)


def test_informants_make_no_projects(project):
    client = Informant(project).client
    assert client.post(reverse("create"), {"name": "Mine"}).status_code == 403
    assert client.post(reverse("sample")).status_code == 403
    assert Project.objects.count() == 1


def test_a_lead_cannot_reach_another_projects_file(lead_client, project, django_user_model):
    other = create_project(Project(name="Other"), django_user_model.objects.create_user("other"))
    upload = start_import(other, "text\nsecret\n")
    assert lead_client.get(reverse("preview", args=[project.pk, upload.pk])).status_code == 404
    lead_client.post(reverse("discard", args=[project.pk, upload.pk]))
    assert other.uploads.exists()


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
