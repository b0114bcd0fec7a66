import numpy as np
import pytest
from sklearn.metrics import f1_score

from ml_core.metrics.classification import confusion_matrix, macro_f1


@pytest.mark.parametrize("classes", [2, 5])
def test_macro_f1_matches_scikit_learn(classes):
    true, predicted = np.random.default_rng(0).integers(classes, size=(2, 40))
    estimate = macro_f1(confusion_matrix(true, predicted, classes + 1))
    assert estimate.value == pytest.approx(f1_score(true, predicted, average="macro"))


def test_a_few_right_answers_leave_a_wide_interval():
    assert macro_f1(np.diag([10, 5])).low < 0.8


@pytest.mark.parametrize("items", [20, 200])
def test_intervals_cover_the_true_score(items):
    shares = np.array([[0.57, 0.08], [0.1, 0.25]])
    truth = macro_f1(shares * 10**6).value
    samples = np.random.default_rng(0).multinomial(items, shares.ravel(), size=400)
    estimates = [macro_f1(sample.reshape(2, 2)) for sample in samples]
    assert 0.92 <= np.mean([each.low <= truth <= each.high for each in estimates]) <= 0.99
