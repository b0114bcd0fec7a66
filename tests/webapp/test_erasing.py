from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings
from django.db import connection

from tests.invented import as_conllu, as_csv, messages, trees, unannotated
from tests.site import (
    Informant,
    TreeInformant,
    called_urgent,
    configure,
    import_text,
    new_token,
    run_jobs,
    start_import,
)
from webapp.datasets.models import Dataset
from webapp.jobs.models import Job
from webapp.projects.models import Item, Project
from workers import vectors

SECRET = "Zanmi Klodèt anba dekonm"
pytestmark = pytest.mark.django_db(transaction=True)


def stored_files():
    """Each refit names its file of guesses afresh, so those are known by their folder."""
    files = filter(Path.is_file, Path(settings.MEDIA_ROOT).rglob("*"))
    return {path.parent if path.name.startswith("guesses-") else path for path in files}


def is_on_disk(text):
    files = settings.DATA_DIR.glob("test.sqlite3*") if connection.vendor == "sqlite" else ()
    return any(text.encode() in path.read_bytes() for path in files)


def test_a_message_goes_with_its_copies_labels_vectors_and_datasets(project, tiny_encoder):
    configure(project, encoder=tiny_encoder)
    boss, informant = Informant(project, "lead"), Informant(project)
    import_text(project, as_csv(messages(60)))
    boss.visit("export", format="csv", content="all")
    run_jobs()
    kept, versions = stored_files(), list(project.versions.order_by("number"))
    import_text(project, f"text\n{SECRET}\nRT @a: {SECRET}\n")
    item = {"id": project.items.get(text=SECRET).pk}
    informant.answer(item, "undo", undoes=informant.answer(item, label="not_urgent")["token"])
    informant.answer(item, label="extremely_urgent")
    informant.answer(item, "note", note=SECRET)
    boss.visit("export", format="csv", content="all")
    run_jobs()
    assert SECRET in boss.visit("overview").text
    assert is_on_disk(SECRET) == (connection.vendor == "sqlite")
    boss.visit("export", format="csv", content="all", has_predictions="on")

    assert boss.visit("erase-message", item["id"]).context["datasets"] == [2, 3]
    boss.visit("erase-message", item["id"], sure="")
    assert SECRET not in boss.visit("overview").text
    run_jobs()
    assert not is_on_disk(SECRET)
    project.refresh_from_db()
    assert (project.item_count, project.copy_count, Item.objects.count()) == (60, 0, 60)
    assert sorted(vectors.encoded_ids(project)) == sorted(
        project.items.values_list("pk", flat=True)
    )
    assert (Dataset.objects.get().number, Job.objects.count()) == (1, 0)
    # Without it the weights are as they were, so no new version is made.
    assert (list(project.versions.order_by("number")), stored_files()) == (versions, kept)
    assert item["id"] not in called_urgent(project)


def test_a_message_is_not_erased_while_a_waiting_file_may_hold_it(project):
    import_text(project, f"text\n{SECRET}\n")
    start_import(project, f"text\nRT @a: {SECRET}\n")
    page = Informant(project, "lead").visit("erase-message", project.items.get().pk, sure="")
    assert ("Import or discard" in page.text, project.items.count()) == (True, 1)


def test_a_project_takes_its_models_and_runs_with_it(project):
    files, boss = stored_files(), Informant(project, "lead")
    import_text(project, as_csv(messages(30)))
    boss.visit("method", "classifier", **{"from-train": "train", "set-encoder": "none"})
    run_jobs()
    assert (project.versions.count(), project.runs.get().ending) == (1, "done")
    boss.visit("erase", name="Flood")
    run_jobs()
    assert stored_files() <= files


def row_counts():
    own = (model for model in apps.get_models() if model.__module__.startswith("webapp."))
    return {model.__name__: model.objects.count() for model in own if model.__name__ != "User"}


def test_a_project_goes_whole_and_no_other_is_touched(project, treebank, settings):
    # Earlier tests leave their files in the shared folder.
    settings.MEDIA_ROOT = settings.DATA_DIR / "erased-whole"
    import_text(project, as_csv(messages(30)))
    run_jobs()
    before, files = row_counts(), stored_files()
    sentences = trees(30)
    import_text(treebank, as_conllu(sentences[1:] + unannotated(sentences[:1])), name="a.conllu")
    boss, informant = TreeInformant(treebank, "lead"), TreeInformant(treebank)
    informant.save(item := informant.hand()[0], as_conllu(sentences[:1]))
    boss.visit("item", item["id"], token=new_token(), dismiss="", note=SECRET)
    boss.visit("export", format="conllu", content="labelled")
    run_jobs()
    start_import(treebank, SECRET, "waiting.txt")
    assert len(stored_files() - files) == 3  # the parser, the dataset and the upload

    assert "not this project" in boss.visit("erase", name="Flood").text
    start = informant.visit("label").context["start"]
    boss.visit("erase", name=" grammar")
    assert informant.post().status_code == 404
    run_jobs()
    late = informant.client.post(start["lateUrl"], headers={"Delivery-Key": start["key"]})
    assert late.status_code == 410
    assert list(Project.objects.all()) == [project]
    assert row_counts() == before | {"Project": 1, "Membership": 1}
    assert (stored_files(), is_on_disk(SECRET)) == (files, False)
