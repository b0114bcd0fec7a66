import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from ml_core.data.trees import conllu
from ml_core.data.trees.checks import checked
from ml_core.data.trees.mending import as_one_file, mended
from tests.invented import RICH_TREE, trees


def test_a_sound_sentence_is_left_alone():
    (sentence,) = conllu.loads(RICH_TREE)
    assert conllu.dumps([mended(sentence, "spare")]) == RICH_TREE


@given(st.lists(st.sampled_from([None, "a", "a-2", "a-3", "s2"]), max_size=8))
def test_trees_from_any_files_make_one_valid_file(ids):
    sentences = trees(len(ids)) + conllu.loads(unicodedata.normalize("NFD", RICH_TREE))
    for sentence, sentence_id in zip(sentences, ids, strict=False):
        sentence.comments = []
        sentence.set_value("sent_id", sentence_id)
    assert not any(found for _, found in checked(as_one_file(sentences, True, set())))


def test_sentences_that_were_not_neighbours_fit_together():
    first, second, third = trees(3)
    first.nodes[-1] = first.nodes[-1]._replace(misc="SpaceAfter=No")
    first.comments[1] += " "
    second.comments += ["# newpar", "# newpar id = 2", "# parallel_id = pud/a/part1"]
    third.comments.append("# parallel_id = pud/a/part3")
    assert [len(found) for _, found in checked([first, second, third])] == [1, 2, 0]
    fitted = list(as_one_file([first, second, third], False, set()))
    assert not any(found for _, found in checked(fitted))
    assert [s.values("parallel_id") for s in fitted] == [[], ["pud/a/part1"], []]
