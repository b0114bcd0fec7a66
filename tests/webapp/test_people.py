import re
from types import SimpleNamespace

import pytest
from django.test import Client
from django.urls import reverse

from tests.site import Informant, configure, import_text
from webapp.projects.lifecycle import create_project
from webapp.projects.models import Project

PASSWORD = "river-bank-9"


@pytest.fixture
def boss(project):
    return Informant(project, "lead")


def new_link(boss, role="informant", **more):
    boss.visit("people", role=role, hours=24, **more)
    return boss.visit("people").context["links"][0][1]


def join(link, name, **more):
    """Return the new person's browser, and the page that it ends on."""
    client, fields = Client(), {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    return client, client.post(link, fields | more, follow=True)


def act(boss, name, member):
    return boss.client.post(reverse(name, args=[member.project_id, member.pk]))


def test_one_link_serves_a_room_and_each_joiner_waits_for_the_lead(boss, project):
    import_text(project, "text\na private message\n")
    configure(project, consent="We keep your answers.")
    link = new_link(boss)
    assert "We keep your answers." in Client().get(link).text
    (phone, landing), _ = join(link, "ශ්‍රී 1", is_credited="on"), join(link, "second")
    assert "Waiting for the lead" in landing.text
    first, second = project.memberships.filter(admission="waiting").order_by("pk")
    assert (first.is_credited, second.is_credited) == (True, False)
    assert first.consent == "We keep your answers."
    act(boss, "admit", first)
    assert "a private message" in phone.get(landing.request["PATH_INFO"], follow=True).text


def test_a_link_may_admit_at_once_but_not_someone_who_was_removed(boss, project):
    link = new_link(boss, admits_at_once="on")
    phone, landing = join(link, "first")
    assert landing.redirect_chain[-1][0] == reverse("label", args=[project.pk])
    act(boss, "remove", project.memberships.last())
    assert "Waiting for the lead" in phone.post(link, follow=True).text


def test_a_revoked_link_is_dead(boss, project):
    link = new_link(boss)
    act(boss, "revoke", project.invitations.get())
    assert join(link, "late")[1].status_code == 410


def test_a_leads_link_works_once_and_changes_no_member(boss, project):
    link, informant = new_link(boss, "lead", admits_at_once="on"), Informant(project)
    informant.client.post(link)
    assert [join(link, name)[1].status_code for name in ("first", "second")] == [200, 410]
    roles = dict(project.memberships.values_list("user__username", "role"))
    assert roles == {"lead": "lead", "informant": "informant", "first": "lead"}


def test_links_name_the_laptop_as_phones_know_it(boss, settings, monkeypatch):
    cards = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.168.1.7", "eth0": "10.0.0.9"}
    entries = {name: [SimpleNamespace(family=2, address=at)] for name, at in cards.items()}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: entries)
    monkeypatch.setattr(
        "psutil.net_if_stats", lambda: {n: SimpleNamespace(isup=n != "eth0") for n in cards}
    )
    boss.client.defaults["HTTP_HOST"] = "localhost:8000"
    assert new_link(boss).startswith("http://localhost:8000/join/")
    settings.HOST = "0.0.0.0"
    assert new_link(boss).startswith("http://192.168.1.7:8000/join/")


def test_removing_someone_keeps_their_labels_and_frees_their_items(boss, project):
    import_text(project, "text\none\ntwo\n")
    informant = Informant(project)
    informant.label_many(1)
    act(boss, "remove", informant.member)
    assert informant.post(refill=True).status_code == 404
    assert len(boss.hand()) == project.items.filter(label="not_urgent").count() == 1


def test_a_project_keeps_a_lead_and_a_former_one_keeps_no_links(boss, project):
    act(boss, "remove", boss.member)
    boss.visit("person", boss.member.pk, role="informant")
    link, other = new_link(boss), Informant(project, "other", role="lead")
    boss.visit("person", other.member.pk, role="reviewer")
    assert join(link, "late")[1].status_code == 410


def reset_link(boss, member):
    return next(iter(re.findall(r"/reset/[^<]+", act(boss, "reset-link", member).text)), None)


def test_a_reset_link_works_once_and_ends_the_old_sign_in(boss, project):
    informant = Informant(project)
    link, fields = reset_link(boss, informant.member), {f"new_password{n}": PASSWORD for n in "12"}
    assert Client().post(link.replace("~", "~x"), fields).status_code == 410
    assert [Client().post(link, fields).status_code for _ in "ab"] == [302, 410]
    assert Client().login(username="informant", password=PASSWORD)
    assert informant.post().status_code == 302


def test_nobody_with_rights_elsewhere_can_be_reset(boss, project, lead, django_user_model):
    informant = Informant(project)
    Informant(create_project(Project(name="Also ours"), lead))
    link = reset_link(boss, informant.member)
    assert Client().get(link).status_code == 200
    theirs = create_project(Project(name="Theirs"), django_user_model.objects.create_user("other"))
    Informant(theirs, admission="waiting")
    Informant(theirs, "lead")  # being in a project does not make it one's own
    assert reset_link(boss, informant.member) is None
    assert Client().get(link).status_code == 410
    django_user_model.objects.create_superuser("operator")
    for other in Informant(project, "operator"), Informant(project, "peer", role="lead"):
        assert reset_link(boss, other.member) is None


def test_exports_name_only_those_who_chose_it(boss, project):
    import_text(project, "text\none\ntwo\n")
    for name in "named", "shy":
        person = Informant(project, name, is_credited=name == "shy")
        person.answer({"id": project.items.first().pk}, label="not_urgent")
        person.visit("credit", is_credited="on" * (name == "named"))
    for page in "votes", "credits":
        text = b"".join(boss.visit(page).streaming_content).decode()
        assert ("named" in text.replace("not named", ""), "shy" in text) == (True, False)
