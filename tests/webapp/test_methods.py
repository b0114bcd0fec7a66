import io
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pydantic import AnyUrl, Field

from ml_core import runner
from ml_core.catalog.method import Settings, Words
from ml_core.catalog.methods import METHODS
from ml_core.data.readers import read_records
from ml_core.data.records import Record
from ml_core.weak.pseudo_labels import ModelLabelled
from tests.invented import as_conllu, as_csv, is_urgent, messages, trees, unannotated
from tests.site import Informant, TreeInformant, configure, import_text, on_disk, run_jobs
from webapp.learning.guesses import Guesses, state_of
from webapp.methods import runs
from webapp.methods.forms import setting_field, settings_of
from webapp.methods.models import Run
from webapp.projects import erasing
from webapp.projects.models import HELD_OUT, Use

pytestmark = pytest.mark.django_db(transaction=True)  # folders go when a transaction commits


class LaterSettings(Settings):
    repeats: int = Field(2, le=3)
    ending: Words = "!"
    cache: str = "unchanged"
    folder: Path | None = None
    mirror: AnyUrl | None = None
    more: list[str] = []


def later_method(train, repeats, ending, cache, progress, **others):
    if ending == "cancel":
        runs.cancel(Run.objects.get(ending=""))
        progress("Working", 1, 1)
    return ModelLabelled([Record(r.text, label=f"{cache}{ending * repeats}") for r in train])


@pytest.fixture
def later(monkeypatch):
    method = replace(
        METHODS["pseudo-label"],
        name="later",
        inputs=METHODS["classifier"].inputs[:1],
        settings=LaterSettings,
        function_path=f"{__name__}:later_method",
    )
    monkeypatch.setitem(METHODS, "later", method)


@pytest.fixture
def boss(project):
    return Informant(project, "lead")


def upload(content, name="mine.csv"):
    return SimpleUploadedFile(name, content.encode())


def start(person, method, **fields):
    fields = {name.replace("_", "-", 1): value for name, value in fields.items()}
    response = person.visit("method", method, **{"set-encoder": "none", **fields})
    assert response.status_code == 302, response.context["form"].errors
    run_jobs("run")
    return Run.objects.latest("pk")


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_every_setting_of_every_method_is_in_its_form(method):
    assert all(setting_field(name, schema) for name, schema in settings_of(method).items())


def test_a_later_method_gets_a_form_that_takes_no_path_and_no_url(later, project, boss):
    assert "later" in boss.visit("methods").text
    told = dict.fromkeys(["set_cache", "set_folder", "set_mirror", "set_more"], "elsewhere")
    run = start(boss, "later", file_train=upload(as_csv(messages(5))), set_ending="?", **told)
    assert {record.label for record in read_records(on_disk(run.rows_file))} == {"unchanged??"}
    assert "elsewhere" not in str(run.settings)
    assert not on_disk(run.uploads).exists()
    refused = boss.visit("method", "later", **{"set-repeats": 9, "from-train": "a/file.csv"})
    assert set(refused.context["form"].errors) == {"set-repeats", "from-train"}


def test_a_base_model_must_be_on_the_administrators_list(project, boss, tiny_encoder):
    fields = {"set-encoder": tiny_encoder, "file-train": upload(as_csv(messages(9)))}
    assert "set-encoder" in boss.visit("method", "classifier", **fields).context["form"].errors
    assert not Run.objects.exists()


def test_a_method_never_gets_held_out_messages_or_their_near_copies(later, project, boss):
    import_text(project, as_csv(messages(100)))
    held_out = list(project.items.filter(use__in=HELD_OUT).values_list("text", flat=True))
    import_text(project, as_csv([Record(f"{text} a", text, "urgent") for text in held_out]))
    run = start(boss, "later", from_train="train")
    given = [record.text for record in read_records(on_disk(run.rows_file))]
    assert len(given) > 50
    assert not any(text.startswith(tuple(held_out)) for text in given)


def test_results_are_downloaded_fed_on_and_made_the_source_or_the_model(project, boss, tmp_path):
    import_text(project, as_csv(messages(80, seed=4), labelled=False))
    model = start(
        boss,
        "classifier",
        file_train=upload(as_csv(messages(60))),
        file_dev=upload(as_csv(messages(30, 9))),
    )
    assert model.metrics["macro_f1"] > 0.9
    assert "Reading train: mine.csv" in boss.visit("run", model.pk).text
    content = b"".join(boss.visit("run-download", model.pk).streaming_content)
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    assert runner.load(next(tmp_path.iterdir())).predict(["trapped, bleeding"]) == ["urgent"]

    labelled = start(
        boss, "pseudo-label", from_model=f"run-{model.pk}", from_unlabelled="unlabelled"
    )
    assert start(boss, "classifier", from_train=f"run-{labelled.pk}").ending == "done"
    preview = boss.visit("run", labelled.pk, do="use", project=project.pk).url
    boss.client.post(preview, {"confirm": ""})
    run_jobs()
    assert state_of(project).active.basis == ["source"]
    assert not project.items.exclude(use=Use.SOURCE).exclude(label="").exists()

    boss.visit("run", model.pk, do="use", project=project.pk)
    boss.visit("run", model.pk, do="delete")
    run_jobs()
    assert state_of(project).active.origin == model.title
    assert boss.visit("model").status_code == 200
    assert not on_disk(model.home).exists()

    project.refresh_from_db()
    erasing.erase_message(project, project.items.first())
    assert not on_disk(labelled.home).exists()


def test_a_model_whose_labels_run_the_other_way_is_read_the_right_way(project, boss):
    configure(project, own_labels=[["ask", ""], ["chat", ""]])
    import_text(project, "text\ntrapped bleeding\n")
    rows = "".join(f"{r.text},{'ask' if is_urgent(r.text) else 'chat'}\n" for r in messages(60))
    run = start(boss, "classifier", file_train=upload(f"text,label\n{rows}"))
    boss.visit("run", run.pk, do="use", project=project.pk)
    run_jobs()
    said = Guesses(project).of(project.last_item_id)
    assert (said.label, said.chance > 0.6) == ("ask", True)
    urgency = start(boss, "classifier", file_train=upload(as_csv(messages(20))))
    boss.visit("run", urgency.pk, do="use", project=project.pk)
    assert "Its labels are not_urgent, urgent" in boss.visit("run", urgency.pk).text


def test_the_projects_texts_are_not_encoded_again(project, boss, tiny_encoder, settings):
    settings.ENCODERS = [tiny_encoder]
    configure(project, encoder=tiny_encoder)
    import_text(project, as_csv(messages(40)))
    run_jobs()
    own = start(boss, "classifier", from_train="train", set_encoder=tiny_encoder)
    new = upload(as_csv(messages(9, seed=7)))
    other = start(boss, "classifier", file_train=new, set_encoder=tiny_encoder)
    assert (own.ending, "Encoding" in own.log, "Encoding" in other.log) == ("done", False, True)


def test_a_faulty_file_is_called_by_its_own_name(project, boss):
    run = start(boss, "classifier", file_train=upload("text\nno labels here\n"))
    assert (run.ending, run.cause.startswith("mine.csv")) == ("failed", True)
    assert not on_disk(run.home).exists()


def test_a_cancelled_run_leaves_nothing(later, project, boss):
    run = start(boss, "later", file_train=upload(as_csv(messages(5))), set_ending="cancel")
    assert (run.ending, project.jobs.exists()) == ("cancelled", False)
    assert not on_disk(run.home).exists()


def test_a_projects_votes_are_weighed(project, boss):
    import_text(project, "text\none\n")
    for name in "ab":
        Informant(project, name).answer({"id": project.last_item_id}, label="not_urgent")
    run = start(boss, "aggregate-votes", from_train="votes")
    assert len(runner.load(on_disk(run.result)).voters) == 2


def test_a_parser_becomes_a_treebanks_own(treebank):
    import_text(treebank, as_conllu(trees(8)), name="a.conllu", split="train")
    import_text(treebank, as_conllu(unannotated(trees(2, seed=5))), name="b.conllu", split="train")
    boss = TreeInformant(treebank, "lead")
    run = start(boss, "parser", from_train="train", set_epochs=2, set_merge="mean")
    assert "Training" in run.log
    boss.visit("run", run.pk, do="use", project=treebank.pk)
    run_jobs("parse")
    assert treebank.parserstate.tuning.origin == run.title
    assert treebank.suggestions.count() == 2
