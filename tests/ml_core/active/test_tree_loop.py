import numpy as np
import pytest

from ml_core.active.tree_loop import TreeLoop
from ml_core.active.tree_queries import questions, queue_order
from ml_core.catalog.parsing import ParserSettings
from ml_core.parsing.examples import Annotation
from ml_core.parsing.guesses import Guess, guesses
from tests.invented import trees

UNKNOWN = Annotation(None, None, None, None)


def doubting(*doubts):
    return [Guess("X", "_", 0, ["dep"], doubt) for doubt in doubts]


@pytest.fixture
def loop(monkeypatch):
    monkeypatch.setattr("ml_core.active.tree_loop._PASSES", 12)
    return TreeLoop(ParserSettings(encoder="none"), None)


def test_the_queue_goes_by_doubt_for_each_word_and_not_by_length():
    long, dense, fragment = doubting(*[0.3] * 40), doubting(*[0.6] * 8), doubting(0.9)
    assert queue_order([long, dense, fragment], "auto", np.random.default_rng(0))[0] == 1


def test_a_parser_that_doubts_everything_does_not_ask_for_the_longest():
    sentences = [doubting(*[0.8] * length) for length in (40, 14)]
    assert queue_order(sentences, "auto", np.random.default_rng(0)) == [1, 0]


def test_questions_are_about_doubtful_words_that_have_no_head():
    known = [UNKNOWN._replace(head=2)] + [UNKNOWN] * 11
    assert questions(doubting(0.9, 0.1, 0.7, 0.8, *[0.1] * 8), known) == [2, 3]


def test_a_turn_is_bounded_and_later_turns_finish_the_work(loop, monkeypatch):
    monkeypatch.setattr("ml_core.active.tree_loop.WORDS_PER_TURN", 1000)
    (train,) = loop.examples(trees(40))
    loop.turn(train)
    assert (loop.is_settled, max(loop.passes.values()) < 12) == (False, True)
    loop.settle(train)
    assert loop.parser.evaluate(trees(30, seed=1))["las"] > 0.8


def test_a_relation_that_comes_later_is_learned_beside_the_old(loop):
    later = trees(20, seed=1, foreign=True)
    for tree in later:
        tree.nodes[-1] = tree.nodes[-1]._replace(deprel="iobj")
    loop.settle(*loop.examples(trees(20)))
    loop.settle(*loop.examples(trees(20) + later))
    assert min(loop.parser.evaluate(gold)["las"] for gold in (trees(20), later)) > 0.9


def test_guesses_keep_the_arcs_that_are_known(loop):
    loop.settle(*loop.examples(trees(20)))
    example = loop.examples(trees(1, seed=1))[0][0].bare()
    example.known[-1] = UNKNOWN._replace(head=1, relation="dep")
    last = guesses(loop.parser, [example])[0][-1]
    assert (last.head, last.doubt) == (1, 0)


def test_a_tree_that_must_be_forgotten_takes_the_parser_with_it(loop):
    loop.settle(*loop.examples(trees(20)))
    loop.unlearn(trees(1, seed=1))
    assert loop.parser
    loop.unlearn(trees(1))
    assert loop.parser is None
