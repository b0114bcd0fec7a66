from datetime import timedelta

import pytest
from django.utils import timezone

from tests.invented import as_csv, is_urgent, messages
from tests.site import (
    Informant,
    Program,
    called_urgent,
    configure,
    import_text,
    new_token,
    run_jobs,
)
from webapp.jobs import attempts, recovery
from webapp.jobs.models import Change, Job
from webapp.learning.guesses import Guesses
from webapp.learning.sampling import held_out_labels
from webapp.projects.models import Item, Use
from webapp.triage import lists
from workers import encode, score, vectors
from workers.app import handle
from workers.score import run_score


@pytest.fixture
def boss(project):
    return Informant(project, "lead")


@pytest.fixture
def ranked(project):
    """A pool that nobody has read, ranked from a source."""
    import_text(project, as_csv(messages(100, seed=1), labelled=False))
    import_text(project, as_csv(messages(60, seed=2)), is_source=True)
    run_jobs()
    return project


def request_for(informant):
    return informant.post(listens=True).json()["request"]


def confirm(informant, request, label="definitely_urgent", **words):
    return informant.answer(request, label=label, confirms=True, **words)


@pytest.mark.django_db(transaction=True)
def test_a_call_appears_with_no_worker_even_for_a_test_item(project, boss):
    import_text(project, as_csv(messages(60), labelled=False))
    test, other = project.items.filter(use=Use.TEST)[0], project.items.filter(use=Use.TRAIN)[0]
    informant = Informant(project)
    informant.answer({"id": test.pk}, label="extremely_urgent")
    changes = Change.objects.get().count
    informant.answer({"id": other.pk}, label="definitely_urgent")
    assert Change.objects.get().count > changes
    assert called_urgent(project) == [test.pk, other.pk]
    assert boss.visit("triage").text.count("says an informant") == 2


def test_calls_go_by_level_then_by_time_and_one_dissenter_keeps_a_message_listed(project):
    import_text(project, "text,label\na,\nb,\nc,\nd,definitely_urgent\ne,urgent\nf,not_urgent\n")
    a, b, c, d, e, _ = (
        {"id": pk} for pk in project.items.order_by("pk").values_list("pk", flat=True)
    )
    people = [Informant(project, name) for name in "xyz"]
    for item in b, a:
        people[0].answer(item, label="definitely_urgent")
    for person, label in zip(people, ["extremely_urgent", "not_urgent", "not_urgent"], strict=True):
        person.answer(c, label=label)
    calls = lists.CalledUrgent(project)
    assert calls[:9] == [item["id"] for item in (c, a, b, d, e)]
    assert (len(calls), calls[2:4]) == (5, [b["id"], d["id"]])


def test_copies_fold_into_one_row_that_leads_to_them(project, boss):
    import_text(project, "text,label\nHelp us,urgent\nRT @a: help us!,\nHELP US,\nother,\n")
    assert boss.visit("triage").text.count("+2 copies") == 1
    url = f"/projects/{project.pk}/items/?copies_of={called_urgent(project)[0]}"
    assert boss.client.get(url).context["count"] == 3


def test_a_handled_message_leaves_the_list_says_who_and_can_come_back(ranked, boss):
    top = lists.guessed(ranked)[0]
    for _ in range(2):
        boss.visit("triage-act", top, do="handle")
    assert top not in lists.guessed(ranked)
    assert (
        "Handled by <bdi>lead</bdi>"
        in boss.client.get(f"/projects/{ranked.pk}/triage/?list=handled").text
    )
    run_jobs()
    boss.visit("triage-act", top, do="reopen")
    run_jobs()
    assert lists.guessed(ranked)[0] == top


def test_news_reopens_a_handled_message(project, boss):
    import_text(project, "text\nNou bezwen dlo\n")
    item = {"id": project.last_item_id}

    def is_open_after(news):
        boss.visit("triage-act", item["id"], do="handle")
        news()
        return called_urgent(project) == [item["id"]]

    assert is_open_after(lambda: Informant(project, "a").answer(item, label="extremely_urgent"))
    assert not is_open_after(lambda: Informant(project, "b").answer(item, label="extremely_urgent"))
    assert not is_open_after(lambda: import_text(project, "text\nRT @a: Nou bezwen dlo\n"))
    assert is_open_after(lambda: import_text(project, "text,town\nNou bezwen dlo!,Jacmel\n"))
    assert "Open again: it has been sent again" in boss.visit("triage").text


def test_someone_else_is_asked_first_to_confirm_a_call(ranked, boss):
    caller, other = Informant(ranked, "caller"), Informant(ranked, "other")
    other.hand()
    caller.answer(item := caller.hand()[0], label="extremely_urgent")
    boss.visit("triage-act", item["id"], do="confirm")
    assert request_for(caller) is None
    other.answer(request_for(other), "pass")
    assert "1 declined" in boss.visit("triage").text
    boss.visit("triage-act", item["id"], do="confirm")
    assert request_for(other)["id"] == item["id"]


def test_a_request_goes_to_one_informant_and_their_translation_to_the_lead(project, boss):
    import_text(project, "text\nRele 3412 5678 tanpri\n")
    item = project.items.get()
    first, second = Informant(project, "first"), Informant(project, "second")
    assert request_for(first) is None
    boss.visit("triage-act", item.pk, do="confirm")
    request = request_for(first)
    assert request["text"] == "Rele •••• •••• tanpri"
    assert request_for(second) is None
    answer = confirm(first, request, translation="<b>Please call</b>", place="Jacmel")
    first.post(answers=[answer])
    page = boss.visit("triage").text
    assert page.count("&lt;b&gt;Please call") == page.count("Jacmel") == 1
    assert "Waiting for an informant" not in page
    assert request_for(first) is None
    assert boss.client.get(f"/projects/{project.pk}/items/?q=jacmel").context["count"] == 1


def test_a_request_that_is_declined_or_left_moves_on(ranked, boss):
    people = [Informant(ranked, name) for name in "abc"]
    boss.visit("triage-act", lists.guessed(ranked)[0], do="confirm")
    people[0].answer(request_for(people[0]), "pass")
    assert request_for(people[0]) is None
    assert request_for(people[1])
    ranked.confirmations.update(free_from=timezone.now() - timedelta(seconds=1))
    assert request_for(people[2])


def test_a_project_asks_about_its_top_by_itself_in_turns_with_the_queue(ranked, boss):
    boss.visit("alerts", confirms_top=2, follows_model="on")
    top, informant = list(lists.guessed(ranked)[:3]), Informant(ranked)
    assert sorted(ranked.confirmations.values_list("item", flat=True)) == sorted(top[:2])
    answer = {"token": new_token(), "item": request_for(informant)["id"], "action": "label"}
    answer |= {"label": "definitely_urgent", "confirms": True}
    assert answer["item"] == top[0]
    assert informant.post(answers=[answer], listens=True).json()["request"] is None
    assert request_for(informant)["id"] == top[1]
    run_jobs()
    assert ranked.confirmations.filter(is_open=True).count() >= 2
    boss.visit("alerts", confirms_top=0, follows_model="on")
    assert request_for(Informant(ranked, "other")) is None


def test_a_test_item_that_was_picked_counts_only_once_the_random_stream_has_passed_it(ranked, boss):
    tests = list(ranked.items.filter(use=Use.TEST).order_by("fingerprint").values("id"))
    informant = Informant(ranked)
    ranked.items.filter(pk=tests[-1]["id"]).update(label="urgent")  # as by a file
    boss.visit("triage-act", tests[2]["id"], do="confirm")
    confirm(informant, request_for(informant))
    boss.visit("item", tests[3]["id"], token=new_token(), choice="extremely_urgent")
    posted = {"annotations": [{"item": tests[4]["id"], "label": "definitely_urgent"}]}
    Program(informant.user, ranked).post("annotations", posted)
    informant.answer(tests[0], label="not_urgent")
    assert set(held_out_labels(ranked)) == {tests[0]["id"], tests[-1]["id"]}
    informant.answer(tests[1], "skip")
    assert len(held_out_labels(ranked)) == 5


def test_a_new_message_is_scored_before_any_refit_as_the_refit_would(project, tiny_encoder):
    configure(project, encoder=tiny_encoder)
    import_text(project, as_csv(messages(150)))
    run_jobs()
    import_text(project, "text\ntrapped bleeding rescue kala\nthanks football kala\n")
    run_jobs("score")
    new = list(project.items.order_by("-pk")[:2])
    early = [Guesses(project).of(item.pk).chance for item in new]
    assert early[0] < 0.2 < 0.8 < early[1]
    assert list(lists.alerts(project)) == [new[1].pk]
    run_jobs()
    assert [Guesses(project).of(item.pk).chance for item in new] == pytest.approx(early, abs=0.05)
    assert sorted(vectors.encoded_ids(project)) == sorted(
        project.items.values_list("pk", flat=True)
    )


def test_bulk_encoding_gives_way_to_a_new_message(project, tiny_encoder, monkeypatch):
    configure(project, encoder=tiny_encoder)
    import_text(project, as_csv(messages(100)))
    run_jobs()
    monkeypatch.setattr(score, "_MOST_ARRIVALS", 1)
    import_text(project, as_csv(messages(100, seed=3), labelled=False))
    monkeypatch.setitem(encode._slice_sizes, tiny_encoder, 200)
    attempts.run(Job.objects.get(kind="encode").pk, "test-worker", handle)
    assert not Job.objects.filter(kind="score").exists()
    assert Guesses(project).of(project.last_item_id)
    assert len(vectors.encoded_ids(project)) == 200


def test_the_threshold_page_counts_what_it_would_catch_and_miss(project, boss):
    import_text(project, as_csv(messages(150)))
    run_jobs()
    held_out = list(Item.objects.filter(use__in=[Use.DEV, Use.TEST]))
    chances = {item: Guesses(project).of(item.pk).chance for item in held_out}
    for percent in 5, 95:
        catch = boss.client.get(
            f"/projects/{project.pk}/triage/alerts/?alert_percent={percent}"
        ).context["catch"]
        missed = [i.pk for i, c in chances.items() if is_urgent(i.text) and c < percent / 100]
        assert sorted(catch.missed) == sorted(missed)
        assert catch.sought == sum(is_urgent(item.text) for item in held_out)
    assert catch.missed
    boss.visit("alerts", alert_percent=30, confirms_top=0)
    project.refresh_from_db()
    assert lists.threshold_of(project) == 0.3


def test_a_new_message_is_ranked_even_if_scoring_it_fails(project, tiny_encoder, monkeypatch):
    configure(project, encoder=tiny_encoder)
    import_text(project, as_csv(messages(150)))
    run_jobs()
    recovery.beat("encoder", "encode")
    import_text(project, "text\ntrapped bleeding rescue kala\n")
    assert not project.jobs.filter(kind="fit").exists()
    monkeypatch.setattr("workers.score._read", lambda *_: 1 / 0)
    attempts.run(project.jobs.get(kind="score").pk, "encoder", run_score)
    run_jobs("fit")
    assert Guesses(project).of(project.items.latest("pk").pk).chance > 0.5
