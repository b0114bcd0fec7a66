import io
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone
from sklearn.metrics import confusion_matrix, f1_score

from ml_core import runner
from tests.invented import is_urgent, messages
from tests.site import Informant, configure, import_text, on_disk, run_jobs
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.learning import trials, versions
from webapp.learning.guesses import Guesses, state_of
from webapp.projects.models import Use
from workers import vectors


@pytest.fixture
def boss(project):
    return Informant(project, "lead")


@pytest.fixture
def misled(project):
    """Two versions: the first has learned little, and the second well. Some test labels are odd."""
    regions = ["South", "North", "North", "south", "North", "North"]
    rows = "".join(
        f"{r.text},{r.label if n % 9 else 'urgent'},{regions[n % 6]}\n"
        for n, r in enumerate(messages(300))
    )
    import_text(project, f"text,label,region\n{rows}")
    train = project.items.filter(use=Use.TRAIN)
    labels = list(train.order_by("label", "pk").values_list("pk", "label"))
    train.update(label="")
    for pk, label in labels[:3] + labels[-3:]:
        train.filter(pk=pk).update(label="not_urgent" if label == "urgent" else "urgent")
    run_jobs()
    for pk, label in labels:
        train.filter(pk=pk).update(label=label)
    request_job(project.pk, Kind.FIT)
    run_jobs()
    return project


def downloaded(response, folder):
    zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content))).extractall(folder)
    return runner.load(next(folder.iterdir()))


def test_the_page_agrees_with_the_downloaded_model(misled, boss, tmp_path):
    model = downloaded(boss.visit("version-download", 2), tmp_path)
    tests = list(misled.items.filter(use=Use.TEST))
    true = [item.label == "urgent" for item in tests]
    said = [label.startswith(("def", "ext")) for label in model.predict(i.text for i in tests)]
    page = boss.client.get(f"/projects/{misled.pk}/model/?cell=1-0&column=region")
    tested = page.context["tested"]
    assert tested.confusion.tolist() == confusion_matrix(true, said).tolist()
    assert tested.score.value == pytest.approx(f1_score(true, said, average="macro"))
    missed = {item.pk for item, t, s in zip(tests, true, said, strict=True) if t and not s}
    assert missed == {row.item.pk for row in page.context["cell"]["rows"]} != set()
    assert page.text.index(f"{len(missed)} of {sum(true)}") < page.text.index("macro-F1")
    groups = {name.lower(): len(part) for name, part in page.context["groups"]}
    assert groups["south"] == sum(item.meta["region"] != "North" for item in tests)
    assert all(f'aria-label="{chart}' in page.text for chart in ("Learning", "Precision", "Calib"))


def test_a_better_version_wins_the_paired_test(misled, boss):
    compare = f"/projects/{misled.pk}/model/%d/compare/?with=%d"
    assert "Version 2 is better" in boss.client.get(compare % (1, 2)).text
    assert "No clear difference" in boss.client.get(compare % (2, 2)).text


def test_a_pinned_version_rules_triage_until_it_is_unpinned(misled, boss, tmp_path):
    def chance():
        run_jobs()
        return Guesses(misled).of(misled.last_item_id).chance

    boss.visit("pin", 1, pin="")
    import_text(misled, "text\ntrapped and bleeding\n")
    old = downloaded(boss.visit("version-download", 1), tmp_path)
    urgent = [name.startswith(("def", "ext")) for name in old.classes_]
    assert chance() == pytest.approx(
        old.predict_proba(["trapped and bleeding"])[0, urgent].sum(), abs=1e-5
    )
    assert (state_of(misled).active.number, misled.versions.count()) == (1, 3)
    pinned = chance()
    boss.visit("pin", 1, release="")
    assert chance() > max(0.8, pinned)


def test_other_labels_end_a_pin(project, boss):
    configure(project, own_labels=[["b", ""], ["a", ""]])
    import_text(
        project,
        "text,label\n" + "".join(f"{r.text},{'ab'[is_urgent(r.text)]}\n" for r in messages(40)),
    )
    run_jobs()
    boss.visit("pin", 1, pin="")
    boss.visit("settings", name="x", own_labels="c\nb\na", strategy="auto", encoder="none")
    assert not state_of(project).is_pinned
    run_jobs()
    boss.visit("pin", 1, pin="")
    assert state_of(project).active.outcomes == ("a", "b", "c")
    assert boss.visit("version", 1).status_code == 200


def test_a_typed_text_is_answered_and_not_kept(misled, boss, monkeypatch):
    monkeypatch.setattr(trials, "_SECONDS_TO_WAIT", 0)
    assert "Waiting" in boss.visit("try", 2, text="drowning, injured").text
    run_jobs()
    trial = misled.trials.get()
    assert "<bdi>Urgent</bdi></strong>" in boss.visit("trial", trial.pk).text
    assert trial.texts == []


def test_a_refit_that_learns_nothing_new_makes_no_version(misled):
    request_job(misled.pk, Kind.FIT)
    run_jobs()
    assert misled.versions.count() == 2


def test_a_month_of_versions_is_thinned_to_a_few_dozen(misled):
    pinned, version = misled.versions.order_by("number")
    start = timezone.now() - timedelta(days=30)
    for number in range(3, 400):
        version.pk, version.number, version.folder = None, number, str(number)
        version.label_count = 10 * number
        version.save()
        on_disk(version.stored).mkdir()
        misled.versions.filter(pk=version.pk).update(created_at=start + timedelta(hours=number))
    versions.prune(misled, pinned)
    versions.drop_unused_files(misled, "")
    kept = set(misled.versions.values_list("folder", flat=True))
    assert {pinned.folder, "399", "390", "205", "103"} <= kept
    assert len(kept) < 30
    assert {folder.name for folder in on_disk(version.stored).parent.glob("*/")} == kept


def test_vectors_are_kept_for_one_encoder_and_single_messages_share_a_block(project, tiny_encoder):
    project.vector_blocks.create(encoder="old", count=0, unknown_tokens=0, tokens=0)
    configure(project, encoder=tiny_encoder)
    for number in range(4):
        import_text(project, f"text\nmessage {number}\n")
        run_jobs()
    assert (project.vector_blocks.get().count, len(set(vectors.encoded_ids(project)))) == (4, 4)
