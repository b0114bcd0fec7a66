import pytest
from django.urls import reverse

from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import Sentence
from tests.invented import as_conllu, trees, unannotated
from tests.site import TreeInformant, import_text
from webapp.treebank import exporting
from webapp.treebank.models import Revision, Tree

GOLD = trees(6)
FIRST = as_conllu(GOLD[:1])
PARTIAL = FIRST.replace("\tnsubj\t", "\t_\t")


@pytest.fixture
def informant(treebank):
    import_text(treebank, as_conllu(unannotated(GOLD)), name="raw.conllu", split="train")
    return TreeInformant(treebank)


def tree(item):
    return Tree.objects.get(pk=item["id"])


def joined(*sentences):
    words = [word for sentence in unannotated(sentences) for word in sentence.words]
    return as_conllu([Sentence([w._replace(id=str(n)) for n, w in enumerate(words, start=1)])])


def test_a_finished_tree_is_kept_and_asked_about_no_more(informant):
    item = informant.hand()[0]
    assert informant.save(item, FIRST)[0] == ""
    assert (tree(item).state, tree(item).conllu) == ("finished", FIRST)
    assert item["id"] not in [other["id"] for other in informant.hand()]


def test_two_informants_hold_different_sentences(informant, treebank):
    hands = [person.hand() for person in (informant, TreeInformant(treebank, "other"))]
    assert len({item["id"] for hand in hands for item in hand}) == 4


def test_a_repeat_counts_once(informant):
    item = informant.hand()[0]
    for _ in range(2):
        informant.save(item, FIRST, token="ab" * 8)
    assert Revision.objects.count() == 1


def test_a_skip_passes_what_was_done_to_the_next_person(informant, treebank):
    item = informant.hand()[0]
    informant.save(item, PARTIAL, action="skip")
    assert item["id"] not in [other["id"] for other in informant.hand()]
    assert TreeInformant(treebank, "other").hand()[0]["conllu"] == PARTIAL


def test_an_invalid_tree_is_kept_and_comes_back_with_its_fault(informant):
    item = informant.hand()[0]
    remark, _ = informant.save(item, FIRST.replace("nsubj", "subject"))
    assert '"subject" is not a universal relation' in remark
    assert '"subject"' in informant.hand()[0]["problem"]


@pytest.mark.parametrize("text", ["1\tword\n", "\n\n", "# only a comment\n"])
def test_what_is_not_conllu_changes_nothing(informant, text):
    item = informant.hand()[0]
    assert "not saved" in informant.save(item, text)[0]
    assert tree(item).conllu == item["conllu"]


def test_a_late_tree_goes_to_the_history_and_not_over_a_finished_one(
    informant, treebank, lead_client
):
    item, late = informant.hand()[0], FIRST.replace("nsubj", "iobj")
    informant.save(item, FIRST)
    TreeInformant(treebank, "other").save(item, late)
    assert tree(item).conllu == FIRST
    start = lead_client.get(reverse("sentence", args=[treebank.pk, item["id"]])).context["start"]
    assert [version["conllu"] for version in start["history"]] == [late, FIRST, item["conllu"]]


def test_only_its_author_or_a_reviewer_corrects_a_finished_tree(informant, treebank):
    _, saved = informant.save(informant.hand()[0], FIRST)
    assert TreeInformant(treebank, "other", "review").save(saved, PARTIAL)[0]
    assert tree(saved).conllu == FIRST
    _, saved = informant.save(saved, FIRST.replace("nsubj", "iobj"))
    assert tree(saved).conllu == saved["conllu"]
    TreeInformant(treebank, "lead", "review").save(saved, FIRST)
    assert tree(saved).conllu == FIRST


def test_a_merge_takes_the_neighbours_place(informant, treebank):
    item, text = informant.hand()[0], joined(*GOLD[:2])
    informant.save(item, text, absorbs=[{"item": item["after"]["id"], "base": ""}])
    treebank.refresh_from_db()
    assert "".join(exporting.everything(treebank)) == text + as_conllu(unannotated(GOLD[2:]))
    assert treebank.item_count == 5


def test_a_merge_never_swallows_work_that_it_has_not_seen(informant, treebank):
    first, second = informant.hand()
    informant.save(second, as_conllu(GOLD[1:2]))
    remark, _ = informant.save(first, joined(*GOLD[:2]), absorbs=[{"item": second["id"]}])
    assert "Someone else" in remark
    assert (tree(first).state, tree(second).state) == ("raw", "finished")


def test_an_informant_cannot_join_anothers_finished_tree(informant, treebank):
    _, first = informant.save(informant.hand()[0], FIRST)
    second, other = informant.hand()[0], TreeInformant(treebank, "other")
    assert other.save(
        second, joined(*GOLD[:2]), absorbs=[{"item": first["id"], "base": first["base"]}]
    )[0]
    assert tree(first).state == "finished"


def test_work_on_a_sentence_that_was_joined_away_shows_in_the_history(
    informant, treebank, lead_client
):
    (first, second), late = informant.hand(), as_conllu(GOLD[1:2])
    TreeInformant(treebank, "lead").save(first, joined(*GOLD[:2]), absorbs=[{"item": second["id"]}])
    assert "history" in informant.save(second, late)[0]
    start = lead_client.get(reverse("sentence", args=[treebank.pk, first["id"]])).context["start"]
    assert {late, second["conllu"]} <= {version["conllu"] for version in start["history"]}


def test_a_tree_that_overtakes_a_partial_one_keeps_its_glosses(informant, treebank):
    item = informant.hand()[0]
    glossed = item["conllu"].replace("\t_\n", "\tGloss=x\n").replace("# text", "# note = n\n# text")
    TreeInformant(treebank, "other").save(item, glossed)
    assert "replaced work" in informant.save(item, FIRST)[0]
    (sentence,) = tree(item).sentences
    assert (tree(item).state, sentence.values("note")) == ("finished", ["n"])
    assert {word.misc for word in sentence.words} == {"Gloss=x"}


def test_not_sure_in_quick_mode_leaves_the_sentence_for_the_editor(informant, treebank):
    item = informant.hand()[0]
    TreeInformant(treebank, mode="quick").save(item, "", action="skip")
    treebank.memberships.get(user=informant.user).leases.all().delete()
    assert informant.hand()[0]["id"] == item["id"]


def test_an_export_of_split_sentences_is_not_imported_again(informant, treebank):
    informant.save(informant.hand()[0], as_conllu(trees(2, seed=7)))
    upload = import_text(treebank, "".join(exporting.everything(treebank)), name="all.conllu")
    assert upload.summary.startswith("Added 0")


def test_a_split_gives_two_sentences(informant, treebank):
    informant.save(informant.hand()[0], as_conllu(trees(2, seed=7)))
    treebank.refresh_from_db()
    assert treebank.item_count == 7
    assert len(conllu.loads("".join(exporting.finished(treebank, "train")))) == 2


def test_another_projects_sentence_is_out_of_reach(informant, project):
    item = informant.hand()[0]
    project.kind = "treebank"
    project.save()
    assert "not in this project" in TreeInformant(project).save(item, FIRST)[0]
    assert tree(item).state == "raw"
