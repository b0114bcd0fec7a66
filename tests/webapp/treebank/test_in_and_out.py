import unicodedata

import pytest
from django.urls import reverse

from ml_core.data.trees import conllu
from ml_core.data.trees.checks import checked
from tests.invented import RICH_TREE, as_conllu, trees, unannotated
from tests.site import TreeInformant, import_text
from webapp.treebank.models import Tree, Word

CYCLE = """# sent_id = c
# text = a b
1\ta\t_\tX\t_\t_\t2\tdep\t_\t_
2\tb\t_\tX\t_\t_\t1\tdep\t_\t_

"""


@pytest.fixture
def download(lead_client, treebank):
    def get(scope):
        response = lead_client.get(reverse("download", args=[treebank.pk, scope, "conllu"]))
        return b"".join(response.streaming_content).decode()

    return get


def add(project, text, name="trees.conllu", **details):
    return import_text(project, text, name=name, **details)


def test_what_is_not_edited_comes_back_byte_for_byte(treebank, download):
    text = RICH_TREE + CYCLE + as_conllu(trees(3) + unannotated(trees(2, seed=1)))
    add(treebank, text)
    assert download("all") == text


def test_faulty_trees_are_imported_and_flagged(treebank):
    upload = add(treebank, as_conllu(trees(1)) + CYCLE + as_conllu(unannotated(trees(1, seed=1))))
    states = Tree.objects.order_by("pk").values_list("state", flat=True)
    assert list(states) == ["finished", "invalid", "raw"]
    assert "Invalid: 1; at line" in upload.summary
    assert "cycle" in upload.summary


def test_a_broken_file_adds_nothing_and_names_its_line(treebank, monkeypatch):
    monkeypatch.setattr("webapp.treebank.importing._WORDS_PER_BATCH", 10)
    sound = as_conllu(trees(20))
    add(treebank, sound + "1\tword\t_\n")
    assert f"line {sound.count(chr(10)) + 1}" in treebank.jobs.get().cause
    assert (treebank.item_count, Tree.objects.count(), Word.objects.count()) == (0, 0, 0)


def test_importing_twice_adds_nothing(treebank):
    for _ in range(2):
        add(treebank, as_conllu(trees(5)))
        add(treebank, "One here. Two there.", "story.txt")
    assert treebank.item_count == Tree.objects.count() == 7


def test_raw_text_is_split_and_composed(treebank, download):
    add(treebank, unicodedata.normalize("NFD", "Xale yi dañu ñëw. Ñaata?\nمەن كەلدىم."), "a.txt")
    forms = [[word.form for word in s.words] for s in conllu.loads(download("all"))]
    assert forms == [["Xale", "yi", "dañu", "ñëw", "."], ["Ñaata", "?"], ["مەن", "كەلدىم", "."]]


def test_a_later_file_brings_trees_but_not_over_a_persons(treebank, download):
    gold = trees(2)
    add(treebank, as_conllu(unannotated(gold)), split="train")
    informant, own = TreeInformant(treebank), as_conllu(gold[:1]).replace("nsubj", "iobj")
    informant.save(informant.hand()[0], own)
    add(treebank, as_conllu(gold))
    assert download("all") == own + as_conllu(gold[1:])


def test_the_splits_share_out_the_finished_trees_as_valid_files(treebank, download):
    add(treebank, as_conllu(trees(300)) + CYCLE + as_conllu(unannotated(trees(5, seed=1))))
    add(treebank, RICH_TREE + as_conllu(trees(1, foreign=True)), split="train")  # an id used before
    files = [conllu.loads(download(split)) for split in ("train", "dev", "test")]
    assert all(files)
    assert not [p for sentences in files for _, found in checked(sentences) for p in found]
    assert len({sentence.id for sentences in files for sentence in sentences}) == 302


def test_another_languages_trees_are_never_asked_about_or_exported(treebank, download):
    add(treebank, as_conllu(trees(5)) + CYCLE, is_source=True)
    assert (download("all"), TreeInformant(treebank).hand()) == ("", [])


def test_a_files_subtypes_and_features_become_the_projects(treebank):
    add(treebank, RICH_TREE)
    assert list(treebank.own_relations) == ["obj:refl"]
    assert list(treebank.own_features) == ["NounClass=Wol1"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"form": "VAMOS"}, ["Vamos"]),
        ({"form": "río*"}, ["río Grande"]),
        ({"lemma": "yo"}, ["nos"]),
        ({"upos": "ADP"}, ["al"]),
        ({"relation": "obj", "head": "ir"}, ["nos"]),
        ({"head_upos": "PROPN"}, ["al"]),
        ({"form": "nos", "upos": "VERB"}, []),
        ({"form": "*%*"}, []),
    ],
)
def test_search(treebank, lead_client, query, found):
    add(treebank, RICH_TREE + as_conllu(trees(5)))
    hits = lead_client.get(reverse("sentences", args=[treebank.pk]), query).context["hits"]
    assert [form.strip() for hit in hits for form, is_match in hit.pieces if is_match] == found


def test_own_labels_are_checked_and_offered(treebank, lead_client):
    url, fields = reverse("settings", args=[treebank.pk]), {"name": "G", "strategy": "auto"}
    fields["encoder"] = "none"
    assert (
        "“owner” is not allowed" in lead_client.post(url, {**fields, "own_relations": "owner"}).text
    )
    lead_client.post(url, {**fields, "own_relations": "nmod:poss: The owner"})
    start = lead_client.get(reverse("label", args=[treebank.pk])).context["start"]
    assert start["labels"]["deprel"]["nmod:poss"] == "The owner"
