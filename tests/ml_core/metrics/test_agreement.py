from itertools import permutations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from ml_core.data.trees import conllu
from ml_core.metrics.agreement import cohen_kappa, krippendorff_alpha
from ml_core.metrics.attachment import attachment_scores
from ml_core.metrics.tree_agreement import word_pairs
from tests.invented import as_conllu, trees

labels = st.sampled_from("abcd")


@given(st.lists(st.lists(labels, max_size=4), max_size=12), st.booleans())
def test_alpha_follows_its_definition(units, is_ordinal):
    paired = [unit for unit in units if len(unit) > 1]
    values = [label for unit in paired for label in unit]

    def distance(one, other):
        between = sum(min(one, other) <= label <= max(one, other) for label in values)
        ordinal = (between - (values.count(one) + values.count(other)) / 2) ** 2
        return ordinal if is_ordinal else one != other

    def disagreement(group):
        return sum(distance(*pair) for pair in permutations(group, 2)) / (len(group) - 1)

    alpha = krippendorff_alpha(units, "abcd" if is_ordinal else ())
    if len(set(values)) < 2:
        assert alpha is None
    else:
        assert alpha == pytest.approx(1 - sum(map(disagreement, paired)) / disagreement(values))


@given(st.lists(st.tuples(labels, labels)))
def test_kappa_is_scikit_learns(pairs):
    assume(len(set("".join(map("".join, pairs)))) > 1)
    assert cohen_kappa(pairs) == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))


def test_kappa_is_undefined_with_one_label():
    assert cohen_kappa([("a", "a")]) is cohen_kappa([]) is None


def test_trees_agree_as_far_as_their_attachment_scores_say():
    ours = trees(10)
    text = as_conllu(ours).replace("nsubj", "iobj").replace("\t2\t", "\t1\t").replace("DET", "X")
    theirs = conllu.loads(text)
    pairs, scores = word_pairs(ours, theirs), attachment_scores(ours, theirs)
    hits = {
        "uas": sum(pair.same_head for pair in pairs),
        "las": sum(pair.same_head and pair.same_relation for pair in pairs),
        "upos": sum(pair.same_tag for pair in pairs),
    }
    assert 0 < hits["las"] < hits["uas"] < len(pairs)
    assert {name: count / len(pairs) for name, count in hits.items()} == pytest.approx(
        {name: scores[name] for name in hits}
    )
