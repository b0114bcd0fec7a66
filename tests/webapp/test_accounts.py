import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from webapp.accounts.invitations import invite, invite_first_account
from webapp.accounts.models import Invitation, User
from webapp.projects.models import Role

pytestmark = pytest.mark.django_db
PASSWORD = "river-bank-9"


def join(token, name, password=PASSWORD):
    fields = {"username": name, "password1": password, "password2": password}
    return Client().post(reverse("join", args=[token]), fields)


def test_the_first_link_makes_one_administrator():
    token = invite_first_account()
    assert join(token, "first").status_code == 302
    assert join(token, "second").status_code == 410
    assert [(u.username, u.is_superuser) for u in User.objects.all()] == [("first", True)]
    assert invite_first_account() is None


def test_a_restart_withdraws_the_last_first_link():
    old, _ = invite_first_account(), invite_first_account()
    assert join(old, "late").status_code == 410


def test_a_weak_password_does_not_use_up_the_link():
    token = invite_first_account()
    assert b"too common" in join(token, "first", "password").content
    assert join(token, "first").status_code == 302


def test_an_invited_informant_lands_on_the_labelling_page(lead_client, project):
    page = lead_client.post(reverse("people", args=[project.pk]), {"role": Role.INFORMANT})
    fields = {"username": "ශ්‍රී 1", "password1": PASSWORD, "password2": PASSWORD}
    landing = Client().post(page.context["link"], fields, follow=True)
    assert landing.redirect_chain[-1][0] == reverse("label", args=[project.pk])
    member = project.memberships.get(user__username="ශ්‍රී 1")
    assert not member.is_lead
    assert not member.user.is_superuser


def test_links_expire_and_are_not_stored(project):
    token = invite(project, Role.INFORMANT)
    assert token not in str(Invitation.objects.values())
    Invitation.objects.update(expires_at=timezone.now())
    assert join(token, "late").status_code == 410


def test_an_informants_link_does_not_demote_a_lead(lead_client, project):
    lead_client.post(reverse("join", args=[invite(project, Role.INFORMANT)]))
    assert project.memberships.get().is_lead


def test_names_ignore_letter_case(client, project):
    assert b"already exists" in join(invite(project, Role.INFORMANT), "LEAD").content
    assert client.login(username="Lead", password=PASSWORD)
