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
