import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.site import Informant, import_text
from webapp.accounts import throttle
from webapp.accounts.invitations import invite, invite_first_account
from webapp.accounts.models import Invitation, Knock, User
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


def test_names_ignore_letter_case(client, project):
    assert b"has that name" in join(invite(project, Role.INFORMANT), "LEAD").content
    assert client.login(username="Lead", password=PASSWORD)


def test_links_expire_and_are_not_stored(project):
    token = invite(project, Role.INFORMANT)
    assert token not in str(Invitation.objects.values())
    Invitation.objects.update(expires_at=timezone.now())
    assert join(token, "late").status_code == 410


def sign_in(name, password, address="10.0.0.1"):
    fields = {"username": name, "password": password}
    return Client(REMOTE_ADDR=address).post(reverse("sign-in"), fields).status_code


def test_guessing_is_throttled_without_locking_out_the_owner(lead):
    limit = throttle.FOR_A_NAME_AT_AN_ADDRESS
    spellings = ["lead", "LEAD", " Lead", "ｌead"] * limit
    assert [sign_in(name, "wrong") for name in spellings[: limit + 1]] == [200] * limit + [429]
    assert sign_in("lead", PASSWORD) == 429
    assert sign_in("lead", PASSWORD, "10.0.0.2") == 302
    Knock.objects.update(expires_at=timezone.now())
    assert sign_in("lead", PASSWORD) == 302


def test_guessing_is_throttled_across_addresses_and_across_names(lead):
    for number in range(throttle.FOR_A_NAME):
        sign_in("lead", "wrong", f"10.0.1.{number}")
    assert sign_in("lead", "wrong", "10.0.2.1") == 429
    for number in range(throttle.FOR_AN_ADDRESS):
        sign_in(f"name {number}", "wrong")
    assert sign_in("another", "wrong") == 429


def test_signing_in_rightly_is_never_throttled(lead):
    assert {sign_in("lead", PASSWORD) for _ in range(12)} == {302}


def test_a_sign_out_with_no_network_takes_effect_at_the_next_request(project):
    import_text(project, "text\nhelp\n")
    informant = Informant(project)
    informant.hand()
    informant.client.cookies["signed_out"] = "1"
    assert informant.visit("label").url.startswith(reverse("sign-in"))
    assert Informant(project, "other").hand()
