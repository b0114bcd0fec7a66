import pytest
from django.urls import reverse

from ml_core.catalog.strategies import STRATEGIES
from ml_core.data.records import Record
from ml_core.data.text import fingerprint
from tests.invented import as_csv, is_urgent, messages
from tests.site import Informant, called_urgent, import_text, run_jobs
from webapp.jobs.models import Job, Kind
from webapp.jobs.requests import request_job
from webapp.learning.guesses import state_of
from webapp.learning.sampling import held_out_labels
from webapp.projects.models import HELD_OUT, Item, Use
from webapp.triage.lists import guessed
from workers import encode, vectors
from workers.pool import pool_of

POOL = as_csv(messages(400, seed=1, foreign=True), labelled=False)


def decide(text):
    return "definitely_urgent" if is_urgent(text) else "not_urgent"


def use_encoder(project, encoder):
    project.encoder = encoder
    project.save()


def latest(project):
    assert not Job.objects.filter(kind=Kind.FIT).values_list("cause")
    return state_of(project).active


def top_unlabelled(project, count=30):
    items = [Item.objects.get(pk=pk) for pk in guessed(project)]
    return [item.text for item in items if not item.label][:count]


def test_labels_teach_the_model_and_earn_a_score(project, lead_client):
    import_text(project, POOL)
    run_jobs()
    assert not latest(project)
    assert not guessed(project)
    informant = Informant(project)
    informant.label_many(40, decide)
    run_jobs()
    assert state_of(project).curve == []  # eight test items are too few
    informant.label_many(80, decide)
    run_jobs()
    last = state_of(project).curve[-1]
    assert len(held_out_labels(project)) == 24
    assert last["low"] < 0.9 < last["value"]
    assert sum(map(is_urgent, top_unlabelled(project))) == 30
    page = lead_client.get(reverse("overview", args=[project.pk])).text
    assert "95% interval" in page
    assert "Learning curve" in page


def test_a_source_in_another_language_ranks_the_pool_with_no_labels(project, tiny_encoder):
    use_encoder(project, tiny_encoder)
    import_text(project, POOL)
    import_text(project, as_csv(messages(200)), is_source=True)
    run_jobs()
    assert (latest(project).basis, latest(project).label_count) == (["source"], 0)
    assert sum(map(is_urgent, top_unlabelled(project))) >= 29


def test_each_text_is_encoded_once_and_new_ones_go_first(project, tiny_encoder, monkeypatch):
    monkeypatch.setattr(encode, "_FIRST_SLICE", 50)
    use_encoder(project, tiny_encoder)
    import_text(project, POOL)
    run_jobs()
    import_text(project, "text\na late arrival\n")
    run_jobs()
    done = vectors.encoded_ids(project).tolist()
    ids = sorted(project.items.values_list("pk", flat=True))
    assert sorted(done) == ids
    assert sorted(done[:50]) == ids[-51:-1]
    assert pool_of(project).loop.learner.pool.encoded.all()


def test_with_no_internet_the_page_says_so_and_ngrams_carry_the_loop(project, lead_client):
    use_encoder(project, "nobody/not-downloaded")  # the tests run with the hub switched off
    import_text(project, POOL)
    Informant(project).label_many(60, decide)
    run_jobs()
    page = lead_client.get(reverse("overview", args=[project.pk])).text
    assert "no internet connection" in page
    assert "character n-grams" in page
    assert sum(map(is_urgent, top_unlabelled(project))) >= 28


def test_an_encoder_that_cannot_read_the_script_is_reported(project, tiny_encoder, lead_client):
    use_encoder(project, tiny_encoder)
    import_text(project, "text\nඅපට වතුර ඕනෑ\nගංවතුර\n")
    run_jobs()
    page = lead_client.get(reverse("overview", args=[project.pk])).text
    assert "cannot read 100% of this text" in page


def test_held_out_items_and_their_near_copies_are_never_trained_on(project):
    import_text(project, as_csv(messages(200)))
    held_out = list(project.items.filter(use__in=HELD_OUT))
    near = [Record(item.text + " a", f"n{item.pk}", item.label) for item in held_out]
    import_text(project, as_csv(near))
    import_text(project, as_csv(near), is_source=True)
    run_jobs()
    assert latest(project).basis == []
    assert 100 < latest(project).label_count <= 200 - len(held_out)


def test_a_late_near_copy_joins_the_pool_as_it_stands_and_is_not_trained_on(project):
    import_text(project, as_csv(messages(300)))
    run_jobs()
    loop, version = pool_of(project).loop, latest(project)
    near = (f"{item.text} a" for item in project.items.filter(use=Use.TEST))
    text = next(text for text in near if fingerprint(text) > 0)  # so not held out itself
    import_text(project, f"text,label\n{text},urgent\n")
    run_jobs()
    assert (pool_of(project).loop, latest(project)) == (loop, version)
    assert (len(loop.learner.pool), loop.learner.usable[-1]) == (301, False)


def test_an_informants_emergency_tops_the_list_and_their_all_clear_leaves_it(project):
    import_text(project, POOL)
    import_text(project, as_csv(messages(100, seed=2, foreign=True)), is_source=True)
    run_jobs()
    first = guessed(project)[0]
    calm = next(item.pk for item in project.items.filter(use=Use.TEST) if not is_urgent(item.text))
    informant = Informant(project)
    informant.answer({"id": first}, label="not_urgent")
    informant.answer({"id": calm}, label="extremely_urgent")
    run_jobs()
    assert called_urgent(project) == [calm]
    assert not {first, calm} & set(guessed(project))


def test_the_overview_shows_both_people_and_the_model(project, lead_client):
    import_text(project, POOL)
    labelled = Informant(project).label_many(60, decide)
    run_jobs()
    shown = lead_client.get(reverse("panel", args=[project.pk, "urgent"])).context["rows"]
    assert [bool(row.label) for row in shown] == [True] * 3 + [False] * 5
    urgent = [pk for pk in labelled if is_urgent(Item.objects.get(pk=pk).text)]
    assert [row.item.pk for row in shown[:3]] == urgent[:-4:-1]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_queue_holds_only_what_can_be_asked(project, strategy):
    project.strategy = strategy
    project.save()
    import_text(project, POOL)
    informant = Informant(project)
    informant.label_many(20, decide)
    informant.hand()
    run_jobs()
    queued = Item.objects.filter(queue_entry__project=project)
    assert queued.filter(label="", lease=None, use=Use.TRAIN).count() == queued.count() >= 49


@pytest.mark.parametrize("content", ["text\nhelp\n", "text,label\n!!!,urgent\n?,not_urgent\n"])
def test_the_smallest_projects_do_not_fail(project, tiny_encoder, content):
    use_encoder(project, tiny_encoder)
    request_job(project.pk, Kind.FIT)
    run_jobs()
    import_text(project, content)
    run_jobs()
    assert not Job.objects.exists()
    assert state_of(project).curve == []
