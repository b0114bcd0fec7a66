import itertools

import numpy as np
import pytest

from ml_core.parsing.decoder import arc_probabilities, best_heads


def is_tree(heads):
    reached = {0}
    for _ in heads:
        reached |= {word for word, head in enumerate(heads, start=1) if head in reached}
    return len(reached) == len(heads) + 1 and list(heads).count(0) == 1


@pytest.mark.parametrize("words", [1, 2, 3, 4, 5])
def test_it_finds_the_best_of_all_trees(words):
    trees = np.array([h for h in itertools.product(range(words + 1), repeat=words) if is_tree(h)])
    random, dependents = np.random.default_rng(words), np.arange(1, words + 1)
    for turn in range(300):
        scores = random.normal(size=(words + 1, words + 1)).round(turn % 3)  # with ties
        scores[:, 0] += 2 * (turn % 2)  # so that many words want to be the root
        heads = best_heads(scores)
        assert is_tree(heads)
        best = scores[dependents, trees].sum(axis=1).max()
        assert scores[dependents, heads].sum() == pytest.approx(best)


def test_a_very_long_sentence_gets_a_tree():
    scores = np.random.default_rng(0).normal(size=(501, 501))
    assert is_tree(best_heads(scores + scores.T).tolist())


@pytest.mark.parametrize("words", [1, 2, 3, 4])
def test_an_arcs_probability_is_its_share_of_all_trees(words):
    trees = np.array([h for h in itertools.product(range(words + 1), repeat=words) if is_tree(h)])
    random, dependents = np.random.default_rng(words), np.arange(1, words + 1)
    for _ in range(50):
        scores = 3 * random.normal(size=(words + 1, words + 1))
        weights = np.exp(scores[dependents, trees].sum(axis=1))
        expected = np.zeros_like(scores)
        np.add.at(expected, (dependents, trees), weights[:, None] / weights.sum())
        np.testing.assert_allclose(arc_probabilities(scores), expected, atol=1e-5)
