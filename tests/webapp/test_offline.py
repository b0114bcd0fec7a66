"""What the server does for a phone whose network comes and goes."""

import json

import pytest
from django.test import Client
from django.utils import timezone

from tests.invented import as_csv, messages
from tests.site import Informant, import_text
from webapp.annotation.leases import LEASE_TIME
from webapp.annotation.models import Annotation, Lease


@pytest.fixture
def informant(project):
    import_text(project, as_csv(messages(700), labelled=False))
    return Informant(project)


@pytest.fixture
def start(informant):
    return informant.visit("label").context["start"]


def hand_in(start, client=None, key=None, age=0):
    answer = {"token": "ab" * 16, "item": start["items"][0]["id"], "action": "label"}
    answer["order"] = -age
    delivery = {
        "user": start["user"],
        "answers": [answer | {"label": "not_urgent"}],
        "refill": True,
    }
    return (client or Client(enforce_csrf_checks=True)).post(
        start["lateUrl"],
        json.dumps(delivery),
        "application/json",
        headers={"Delivery-Key": start["key"] if key is None else key},
    )


def test_a_key_hands_in_answers_once_under_their_own_name_and_fetches_nothing(
    project, informant, start
):
    Lease.objects.all().delete()
    assert hand_in(start).json() == hand_in(start, Informant(project, "other").client).json() == {}
    assert Annotation.objects.get().author == informant.user


def test_a_key_is_good_for_nobody_else(project, start):
    other = Informant(project, "other")
    forged = "{}:{}".format(
        other.visit("label").context["start"]["key"].partition(":")[0],
        start["key"].partition(":")[2],
    )
    for key in "", "9" * 30, "9" * 5000, "²", forged, other.visit("label").context["start"]["key"]:
        assert hand_in(start, key=key).status_code == 403
    assert hand_in(start | {"user": other.user.pk}, key=forged).status_code == 403


def test_what_was_given_before_a_removal_is_kept_and_nothing_after(project, informant, start):
    Informant(project, "lead").visit("remove", informant.member.pk, sure="")
    for age, kept in (0, 0), (60_000, 1):
        assert hand_in(start, age=age).status_code == 200
        assert Annotation.objects.count() == kept


def test_a_new_password_cancels_the_key(informant, start):
    informant.user.set_password("another-one-9")
    informant.user.save()
    assert hand_in(start).status_code == 403


def test_a_phone_takes_more_when_it_expects_to_need_them(informant):
    replies = [informant.post(refill=True, reach=r).json() for r in ("usual", "shaky", "offline")]
    assert [len(reply["items"]) for reply in replies] == [24, 60, 200]
    informant.hand()
    informant.post(leaving=True)
    assert Lease.objects.filter(expires_at__gt=timezone.now() + 2 * LEASE_TIME).count() == 200


def test_what_the_page_holds_is_not_sent_again(informant):
    first, second, *_ = informant.hand()
    again = informant.post(refill=True, holds=[first["id"]]).json()["items"]
    assert again[:2] == [{"id": first["id"]}, second]


def test_an_odd_note_or_clock_holds_up_no_answer(informant):
    item = informant.hand()[0]
    informant.answer(item, "note", note="a\0" * 5000)
    informant.answer(item, label="not_urgent", milliseconds=-(10**30))
    assert Annotation.objects.get(action="note").note == "a" * 1000
