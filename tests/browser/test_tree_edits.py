"""Random runs of the editor's structural edits, judged by the library's checks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml_core.data.trees import conllu
from ml_core.data.trees.checks import problems
from tests.invented import RICH_TREE, as_conllu, trees

APPLY = """async ([text, steps]) => {
  const conllu = await import("/static/trees/conllu.js");
  const cut = await import("/static/trees/cutting.js");
  const all = conllu.parse(text);
  for (const [name, number] of steps) {
    const sentence = all[number % all.length];
    const word = conllu.wordsOf(sentence).at(number % conllu.wordsOf(sentence).length);
    const halves = [word.form.slice(0, 1), word.form.slice(1).trim()];
    const token = conllu.tokenOver(sentence, word);
    ({
      split: () => halves[1] && cut.splitWord(sentence, word, halves, false),
      expand: () => word.form.includes(" ") || cut.splitWord(sentence, word, ["de", "le"], false),
      merge: () => cut.canMergeWords(sentence, word) && cut.mergeWords(sentence, word),
      join: () => cut.canJoinAsToken(sentence, word) && cut.joinAsToken(sentence, word),
      dissolve: () => token && cut.dissolveToken(sentence, token),
      cut: () => cut.canSplitSentence(sentence, word) && cut.splitSentence(all, sentence, word),
      weld: () => sentence !== all.at(-1) && cut.mergeSentences(all, sentence),
    })[name]();
  }
  return conllu.dump(all);
}"""
EDITS = ("split", "expand", "merge", "join", "dissolve", "cut", "weld")
TEXT = RICH_TREE + as_conllu(trees(2))


@pytest.fixture
def apply(page):
    page.goto("/")
    return lambda *steps, text=TEXT: page.evaluate(APPLY, [text, steps])


def test_reading_and_writing_change_nothing(apply):
    assert apply() == TEXT


@given(steps=st.lists(st.tuples(st.sampled_from(EDITS), st.integers(0, 60)), min_size=4))
def test_edits_keep_the_text_and_leave_gaps_but_no_faults(apply, steps):
    edited = conllu.loads(apply(*steps))
    letters = ["".join(s.letters() for s in version) for version in (edited, conllu.loads(TEXT))]
    assert letters[0] == letters[1]
    faults = [p.cause for sentence in edited for p in problems(sentence) if not p.is_gap]
    # A new word has no enhanced arcs until it has a head.
    assert [cause for cause in faults if "no enhanced arcs lead" not in cause] == []
    assert len({sentence.id for sentence in edited}) == len(edited)


@given(place=st.integers(0, 2), seed=st.integers(0, 5))
def test_a_split_and_a_merge_give_back_the_tree(apply, place, seed):
    text = as_conllu(trees(1, seed))
    assert apply(("split", place), ("merge", place), text=text) == text


def test_joined_sentences_keep_their_arcs_but_for_one_root(apply):
    first, second = trees(2)
    (joined,) = conllu.loads(apply(("weld", 0), text=as_conllu([first, second])))
    shifted = ["_" if w.head == "0" else str(int(w.head) + len(first.words)) for w in second.words]
    assert [word.head for word in joined.words] == [word.head for word in first.words] + shifted
