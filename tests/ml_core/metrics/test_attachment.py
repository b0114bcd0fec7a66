import pytest

from ml_core.data.trees.sentences import Node, Sentence
from ml_core.metrics.attachment import attachment_scores


def sentence(*words):
    fields = (word.split() for word in words)
    return Sentence(
        [Node(str(n), "w", upos=u, head=h, deprel=d) for n, (u, h, d) in enumerate(fields, 1)]
    )


def test_punctuation_counts_and_subtypes_and_gaps_do_not():
    gold = sentence("NOUN 2 nsubj:pass", "VERB 0 root", "NOUN 2 obj", "PUNCT 2 punct", "_ _ _")
    parsed = sentence("NOUN 2 nsubj", "VERB 0 root", "ADJ 2 obl", "PUNCT 3 punct", "X 2 dep")
    scores = attachment_scores([gold], [parsed])
    assert [scores[name] for name in ("las", "uas", "upos", "count")] == [0.5, 0.75, 0.75, 4]


def test_the_interval_is_about_the_binomials():
    right, wrong = sentence("X 0 root"), sentence("X 0 dep")
    scores = attachment_scores([right] * 400, [right, wrong] * 200)
    assert (scores["las_low"], scores["las_high"]) == pytest.approx((0.451, 0.549), abs=0.01)
