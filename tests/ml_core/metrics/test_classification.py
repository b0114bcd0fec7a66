import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from benchmarks.coverage import coverage
from ml_core.metrics.classification import confusion_matrix, gain, macro_f1, p_value, share


@pytest.mark.parametrize("classes", [2, 5])
def test_macro_f1_matches_scikit_learn(classes):
    true, predicted = np.random.default_rng(0).integers(classes, size=(2, 40))
    estimate = macro_f1(confusion_matrix(true, predicted, classes + 1))
    assert estimate.value == pytest.approx(f1_score(true, predicted, average="macro"))


def test_a_few_right_answers_leave_a_wide_interval():
    assert macro_f1(np.diag([10, 5])).low < 0.8


@pytest.mark.parametrize(("hits", "count"), [(0, 7), (3, 20), (9, 9)])
def test_a_share_has_scipys_wilson_interval(hits, count):
    found, expected = (
        share(hits, count),
        stats.binomtest(hits, count).proportion_ci(method="wilson"),
    )
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_gain_and_its_test_match_every_way_of_swapping_the_answers(classes):
    true, before, noise = np.random.default_rng(1).integers(classes, size=(3, 11))
    after = np.where(np.arange(11) < 8, true, noise)

    def difference(first, second):
        first, second = (confusion_matrix(true, said, classes) for said in (first, second))
        f1 = [np.mean(2 * m.diagonal() / (m.sum(0) + m.sum(1))) for m in (first, second)]
        return f1[1] - f1[0]

    swaps = (np.arange(2**11)[:, None] >> np.arange(11)) % 2
    gaps = np.abs(
        [difference(np.where(s, after, before), np.where(s, before, after)) for s in swaps]
    )
    assert gain(true, before, after, classes).value == pytest.approx(difference(before, after))
    exact = np.mean(gaps >= gaps[0] - 1e-12)
    assert p_value(true, before, after, classes) == pytest.approx(exact, abs=0.03)
    assert p_value(true, before, before, classes) == 1


@pytest.mark.parametrize("classes", [2, 7])
def test_intervals_cover_the_true_scores_and_equal_models_seldom_differ(classes):
    *covered, false_differences = coverage(classes, skew=3, accuracy=0.8, size=100, count=400)
    assert all(0.91 <= rate <= 0.99 for rate in covered)
    assert false_differences < 0.07
