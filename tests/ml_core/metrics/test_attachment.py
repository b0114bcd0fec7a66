import pytest

from ml_core.data.trees.sentences import Node, Sentence
from ml_core.metrics.attachment import RelationErrors, attachment_scores, errors_by_relation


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


def test_other_tokens_are_scored_by_where_they_stand():
    gold = sentence("DET 2 det", "NOUN 3 nsubj", "VERB 0 root")
    parsed = sentence("NOUN 2 nsubj", "VERB 0 root")
    parsed.nodes[0] = parsed.nodes[0]._replace(form="ww")
    # One word is right, of three in the gold and two parsed.
    assert attachment_scores([gold], [parsed])["las"] == pytest.approx(2 * 1 / (3 + 2))


def test_errors_are_counted_by_the_gold_relation():
    gold = sentence("X 3 obj", "X 3 obj", "X 0 root", "X 3 obj")
    parsed = sentence("X 3 obl", "X 1 obj", "X 0 root", "X 3 obj")
    assert errors_by_relation([gold], [parsed])[0] == RelationErrors("obj", 3, 1, 1, "obl")
