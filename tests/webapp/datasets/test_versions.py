import io
import zipfile
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml_core import artifacts
from ml_core.data.readers import RecordReader, read_records
from ml_core.data.trees import conllu
from ml_core.data.trees.checks import problems
from ml_core.data.votes import read_votes
from tests.invented import as_conllu, as_csv, messages, trees
from tests.site import Informant, configure, import_text, run_jobs
from webapp.datasets.anonymity import anonymous
from webapp.projects.lifecycle import create_project
from webapp.projects.models import Project

CONTENT = """id,text,label,sender,informant
+50934123456,"=1+1 call 3412 3456, or mail ti.jo@example.org",extremely urgent,34123456,x
007,نحتاج ماء,somewhat urgent,,
8,RT @someone: نحتاج ماء,,,
9,nobody labels this,,,
"""
CONTACTS = ("3412", "example.org", "someone")


@pytest.fixture
def boss(project):
    return Informant(project, "lead")


@pytest.fixture
def make(tmp_path):
    def make(boss, format="csv", content="labelled", **switches):
        """Return the unpacked folder of a new version."""
        boss.visit("export", format=format, content=content, **switches)
        run_jobs()
        number = boss.member.project.datasets.latest("number").number
        packed = io.BytesIO(boss.visit("dataset", number).getvalue())
        zipfile.ZipFile(packed).extractall(tmp_path / str(number))
        return tmp_path / str(number)

    return make


def facts(records):
    return [(record.id, record.text, record.label) for record in records]


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl", "parquet"])
def test_every_format_imports_back_to_the_same_data(project, boss, make, lead, format):
    import_text(project, CONTENT)
    path = make(boss, format, "all") / f"data.{format}"
    records = read_records(path)
    assert facts(records) == [
        ("+50934123456", "=1+1 call 3412 3456, or mail ti.jo@example.org", "extremely_urgent"),
        ("007", "نحتاج ماء", "somewhat_urgent"),
        ("8", "RT @someone: نحتاج ماء", "somewhat_urgent"),
        ("9", "nobody labels this", None),
    ]
    assert (records[0].meta["sender"], records[0].meta["imported_informant"]) == ("34123456", "x")
    assert import_text(project, path.read_bytes(), name=path.name).summary.startswith("Added 0")
    other = create_project(Project(name="Other"), lead)
    import_text(other, path.read_bytes(), name=path.name)
    again = read_records(make(Informant(other, "lead"), format, "all") / path.name)
    assert facts(again) == facts(records)


def test_a_version_is_frozen_and_its_checksums_hold(project, boss, make):
    import_text(project, CONTENT)
    folder = make(boss)
    before = boss.visit("dataset", 1).getvalue()
    Informant(project).label_many(1)
    assert len(read_records(make(boss) / "data.csv")) == 4
    assert boss.visit("dataset", 1).getvalue() == before
    assert artifacts.read_manifest(folder).files == project.datasets.get(number=1).checksums
    address = boss.visit("dataset", 1).request["PATH_INFO"]
    assert (
        boss.client.get(address, {"file": "data.csv"}).getvalue()
        == (folder / "data.csv").read_bytes()
    )
    assert boss.client.get(address, {"file": "../secret-key"}).status_code == 404


def test_a_deleted_version_leaves_no_file_and_its_number_is_not_reused(
    project, boss, make, django_capture_on_commit_callbacks
):
    import_text(project, CONTENT)
    make(boss)
    file = project.datasets.get().file
    with django_capture_on_commit_callbacks(execute=True):
        boss.visit("delete-dataset", 1, sure="")
    assert not file.storage.exists(file.name)
    assert make(boss).name == "2"


@pytest.mark.parametrize("keeps_columns", ["", "on"])
def test_a_version_for_publishing_holds_no_contact_and_no_unwilling_name(
    project, boss, make, keeps_columns
):
    import_text(project, CONTENT)
    configure(project, guidelines="Ask @someone on 3412 3456.")
    for name in "shy", "proud", "3412 3456":
        person = Informant(project, name, is_credited=name != "shy")
        person.answer({"id": project.items.earliest("pk").pk}, label="not_urgent")
    for content in "all", "votes":
        folder = make(boss, "csv", content, is_for_publishing="on", keeps_columns=keeps_columns)
        text = (folder / "data.csv").read_text() + (folder / "README.md").read_text()
        assert [word for word in (*CONTACTS, "shy", "proud") if word in text] == ["proud"]
        assert ("sender" in text) == bool(keeps_columns)
    assert len(read_votes(RecordReader(folder / "data.csv"))) == 3


@pytest.mark.parametrize(
    "contact",
    [
        "jo+1@mail.example.ht",
        "jo @ example.org",
        "jo%40example.org",
        "@jean-pierre",
        "@jo@social.example",
        "＠ශ්‍රී",
        "0917 555 0101",
    ],
)
def test_contacts_are_hidden_whole(contact):
    assert not any(map(str.isalnum, anonymous(f"({contact}),")))


def test_a_profiles_link_is_hidden_and_a_maps_is_not():
    assert (
        anonymous("https://wa.me/jo https://osm.org/go/ab")
        == "https://wa.me/•• https://osm.org/go/ab"
    )


@given(st.text("a@.0 /-t.me"))
def test_hiding_keeps_the_length(text):
    assert len(anonymous(text)) == len(text)


def test_two_levels_guesses_and_splits(project, boss, make):
    pool = messages(200)
    import_text(project, as_csv(pool, labelled=False))
    truth = {
        r.text: "definitely_urgent" if r.label == "urgent" else "somewhat_urgent" for r in pool
    }
    Informant(project).label_many(80, truth.get)
    first = read_records(
        make(boss, "csv", "all", is_binary="on", has_predictions="on") / "data.csv"
    )
    assert Counter(bool(record.label) for record in first) == {True: 80, False: 120}
    assert all(r.label in (None, given.label) for r, given in zip(first, pool, strict=True))
    hits = [r.meta["model_label"] == given.label for r, given in zip(first, pool, strict=True)]
    assert sum(hits) > 170
    import_text(project, as_csv(messages(3000, seed=1), labelled=False))
    later = read_records(make(boss) / "data.csv")
    assert {r.id: r.meta["split"] for r in later} == {
        r.id: r.meta["split"] for r in first if r.label
    }


def test_hugging_face_loads_the_folder_and_the_card_counts_its_rows(project, boss, make, tmp_path):
    import datasets

    import_text(project, as_csv(messages(400)))
    configure(project, name="<b>Flood | *")
    folder = make(boss, "hugging-face")
    loaded = datasets.load_dataset(str(folder), cache_dir=tmp_path / "cache")
    assert list(loaded) == ["train", "validation", "test"]
    assert sorted(t for split in loaded.values() for t in split["text"]) == sorted(
        r.text for r in messages(400)
    )
    card = (folder / "README.md").read_text()
    counts = " | ".join(str(list(split["label"]).count("urgent")) for split in loaded.values())
    assert f"| urgent | {counts} |" in card
    assert r"# \<b\>Flood \| \*, version 1" in card


def test_a_published_version_keeps_its_splits_in_a_new_project(project, boss, make, lead):
    import_text(project, as_csv(messages(400)))
    path = make(boss, is_for_publishing="on") / "data.csv"
    other = create_project(Project(name="Other"), lead)
    assert import_text(other, path.read_bytes()).summary.startswith("Added 400")
    assert dict(other.items.values_list("text", "use")) == dict(
        project.items.values_list("text", "use")
    )


def test_an_empty_version_says_so(project, boss):
    import_text(project, "text\nhelp\n")
    boss.visit("export", format="csv", content="labelled")
    run_jobs()
    assert "nothing to put in it" in boss.visit("export").text


def test_a_treebank_is_published_valid_and_without_contacts(treebank, make):
    sentences = trees(3)
    sentences[1].comments += ["# newdoc id = from 34123456", "# annotator = someone"]
    sentences[2].set_value("sent_id", "sms-34123456")
    word = sentences[0].nodes[0]
    sentences[0].nodes[0] = word._replace(
        form="@Someone", lemma="@someone", misc="Translit=someone"
    )
    sentences[0].set_value("text", sentences[0].spelled_out())
    import_text(treebank, as_conllu(sentences), name="a.conllu", split="train")
    boss = Informant(treebank, "lead")
    assert (make(boss, "conllu") / "train.conllu").read_text() == as_conllu(sentences)
    published = (make(boss, "conllu", is_for_publishing="on") / "train.conllu").read_text()
    assert ("omeone" in published, "3412" in published) == (False, False)
    assert [list(problems(sentence)) for sentence in conllu.loads(published)] == [[]] * 3
