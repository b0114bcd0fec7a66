import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from tests.invented import as_csv, messages
from tests.site import Informant, import_text
from webapp.annotation.leases import LEASE_TIME, Hand, replace_queue
from webapp.annotation.models import Annotation, Lease
from webapp.annotation.views import SIZES
from webapp.jobs.models import Job, Kind
from webapp.projects.lifecycle import create_project
from webapp.projects.models import HELD_OUT, Item, Project, Use

HAND_SIZE = SIZES.least


@pytest.fixture
def informant(project):
    import_text(project, as_csv(messages(200), labelled=False))
    Job.objects.all().delete()
    return Informant(project)


def ids(items):
    return [item["id"] for item in items]


def label_of(item):
    return Item.objects.get(pk=item["id"]).label


def test_a_reload_shows_the_same_hand(informant):
    hand = informant.hand()
    assert len(hand) == HAND_SIZE
    assert informant.hand() == hand


def test_two_devices_of_one_account_get_different_items(informant, project):
    assert not set(ids(informant.hand())) & set(ids(Informant(project).hand()))


@pytest.mark.django_db(transaction=True)
def test_informants_at_once_never_share_an_item(informant, project):
    def label_all(person):
        try:
            return person.label_many(1000)
        finally:
            connection.close()

    people = [Informant(project, f"informant {number}") for number in range(6)]
    with ThreadPoolExecutor(len(people)) as threads:
        labelled = [pk for share in threads.map(label_all, people) for pk in share]
    assert sorted(labelled) == sorted(project.items.values_list("pk", flat=True))
    assert Job.objects.filter(kind=Kind.FIT).count() == 1


def test_a_repeated_submit_counts_once(informant):
    item = informant.hand()[0]
    answer = informant.answer(item, label="not_urgent")
    informant.answer(item, "undo", undoes=answer["token"])
    assert informant.post(answers=[answer, answer]).json()["refused"] == []
    assert Annotation.objects.count() == 2
    assert label_of(item) == ""


def test_an_abandoned_item_returns_and_its_late_label_is_kept(informant, project):
    hand = informant.hand()
    Lease.objects.update(expires_at=timezone.now())
    assert ids(Informant(project, "other").hand()) == ids(hand)
    informant.answer(hand[0], label="extremely_urgent")
    assert label_of(hand[0]) == "extremely_urgent"


def test_a_skipped_item_goes_to_someone_else(informant, project):
    item = informant.hand()[0]
    informant.answer(item, "skip")
    assert item not in informant.hand()
    assert item in Informant(project, "other").hand()


def test_undo_brings_back_the_item_and_the_label_before(informant):
    item = informant.hand()[0]
    first = informant.answer(item, label="not_urgent")
    second = informant.answer(item, label="somewhat_urgent")
    assert label_of(item) == "somewhat_urgent"
    informant.answer(item, "undo", undoes=second["token"])
    assert label_of(item) == "not_urgent"
    informant.answer(item, "undo", undoes=first["token"])
    assert item in informant.hand()


def test_nobody_undoes_anothers_label(informant, project):
    item = informant.hand()[0]
    token = informant.answer(item, label="not_urgent")["token"]
    undo = {"token": "a" * 8, "item": item["id"], "action": "undo", "undoes": token}
    assert Informant(project, "other").post(answers=[undo]).json()["refused"] == ["a" * 8]


def test_one_bad_answer_does_not_lose_the_rest(informant, lead):
    elsewhere = create_project(Project(name="Elsewhere"), lead)
    import_text(elsewhere, "text\nprivate\n")
    good, bad = ids(informant.hand()[:2])
    sent = [(bad, "nonsense"), (elsewhere.items.get().pk, "not_urgent"), (good, "not_urgent")]
    answers = [
        {"token": f"{place:08x}", "item": item, "action": "label", "label": label}
        for place, (item, label) in enumerate(sent)
    ]
    assert informant.post(answers=answers).json()["refused"] == ["00000000", "00000001"]
    assert Annotation.objects.get().item_id == good


def test_answers_left_by_someone_else_on_the_device_are_not_taken(informant):
    assert informant.post(user=informant.user.pk + 1).status_code == 403


def test_garbled_deliveries_get_an_error(informant):
    whole = json.dumps({"user": informant.user.pk, "answers": [], "refill": True})
    generator = random.Random(0)
    bodies = [whole[: generator.randrange(len(whole))] for _ in range(20)]
    for body in [*bodies, "[]", "[" * 5000, whole.replace("[]", '[{"item": 1e99}]')]:
        assert informant.client.post(informant.url, body, "application/json").status_code == 400


def test_the_models_queue_comes_first_with_every_fifth_item_random(informant, project):
    queue = list(project.items.filter(use=Use.TRAIN).order_by("-pk").values_list("pk", flat=True))
    replace_queue(project, queue[:50])
    asked = informant.label_many(25)
    held_out = set(project.items.filter(use__in=HELD_OUT).values_list("pk", flat=True))
    assert [pk in held_out for pk in asked] == [False, False, False, False, True] * 5
    assert [pk for pk in asked if pk not in held_out] == queue[:20]


def test_annotations_cannot_be_changed(informant):
    informant.label_many(1)
    with pytest.raises(TypeError, match="never change"):
        Annotation.objects.get().save()


def test_a_project_may_have_its_own_labels(lead_client):
    own = "Water: asks for water\nFood\n\nOther\n"
    lead_client.post(reverse("create"), {"name": "Needs", "own_labels": own})
    project = Project.objects.get()
    import_text(project, "text,label\ndlo,WATER\nmanje,\n")
    page = lead_client.get(reverse("label", args=[project.pk])).text
    assert "asks for water" in page
    assert "Extremely urgent" not in page
    assert project.items.get(text="dlo").label == "Water"

    settings = {"name": "Needs", "own_labels": "Food\nOther", "strategy": "auto", "encoder": "none"}
    assert "Keep Water" in lead_client.post(reverse("settings", args=[project.pk]), settings).text


def test_leaving_the_page_gives_the_hand_back_unless_it_is_renewed(informant):
    def lapsing():
        return Lease.objects.filter(expires_at__lt=timezone.now() + LEASE_TIME / 10).count()

    informant.hand()
    informant.post(leaving=True)
    assert lapsing() == HAND_SIZE
    informant.hand()
    assert lapsing() == 0


def test_a_crowd_is_given_every_message_once(project):
    import_text(project, as_csv(messages(700), labelled=False))
    member = Informant(project).member
    given = [item for device in range(30) for item in Hand(member, device).refill(24)]
    assert len(given) == len(set(given)) == project.item_count
