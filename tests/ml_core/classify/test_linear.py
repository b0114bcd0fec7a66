import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import normalize

from ml_core.classify.calibration import fit_calibrated
from ml_core.classify.decisions import best_threshold
from ml_core.classify.features import NGRAM_BUCKETS, Features, count_ngrams
from ml_core.classify.linear import Spread, fit_linear
from ml_core.classify.links import Cumulative, Softmax, link_for
from ml_core.data.labels import URGENCY
from tests.invented import messages


def planted(count, classes=2, seed=0):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(count, 8)) / 4
    weights = np.random.default_rng(9).normal(size=(8, classes)) * 3
    labels = (vectors @ weights + random.gumbel(size=(count, classes))).argmax(axis=1)
    return Features.of(count_ngrams([""] * count), vectors), labels


def spans(labels):
    return [range(label, label + 1) for label in labels]


@pytest.mark.parametrize("link", [Cumulative((0.0,)), Softmax(3)])
def test_with_no_prior_it_is_logistic_regression(link):
    features, labels = planted(300, max(2, link.scores))
    spread = Spread(vectors=1 / link.freedom, ngrams=0, bias=4)
    model, _ = fit_linear(features, link.targets(spans(labels)), link, spread, features.centre())
    expected = LogisticRegression().fit(features.vectors, labels).predict_proba(features.vectors)
    np.testing.assert_allclose(link.probabilities(model.logits(features)), expected, atol=0.01)


def test_the_short_form_of_the_ngrams_gives_the_same_model(monkeypatch):
    features = Features.of(normalize(count_ngrams([r.text for r in messages(60)] * 2)), None)
    link = Softmax(3)
    fitting = (features, link.targets(spans([0, 1, 2] * 40)), link, Spread(0, 1), np.zeros(0))
    short, _ = fit_linear(*fitting)
    monkeypatch.setattr("ml_core.classify.linear._MAX_TEXTS_FOR_ROOT", 0)
    plain, _ = fit_linear(*fitting)
    assert abs(plain.ngram_weights).max() > 0.3
    np.testing.assert_allclose(short.ngram_weights, plain.ngram_weights, atol=0.01)


@pytest.mark.parametrize("link", [link_for(URGENCY), Softmax(3)])
def test_gradients_match_finite_differences(link):
    wide = [range(2, 4), range(2)] if link.scores == 1 else spans([2, 2])
    targets = link.targets([*spans([0, 1]), *wide])
    logits = np.random.default_rng(0).normal(size=12)
    numeric = approx_fprime(logits, lambda flat: link.loss(flat.reshape(4, 3), targets)[0])
    np.testing.assert_allclose(
        link.loss(logits.reshape(4, 3), targets)[1].ravel(), numeric, atol=1e-5
    )


def test_a_two_level_label_speaks_only_of_the_middle_cut():
    targets = link_for(URGENCY).targets([range(2, 4), range(2), range(1, 2)])
    np.testing.assert_array_equal(targets, [[np.nan, 1, np.nan], [np.nan, 0, np.nan], [1, 0, 0]])


def test_calibration_restores_the_confidence_that_shrinkage_took():
    (features, labels), (unseen, truth) = planted(300), planted(3000, seed=1)
    link, spread = Cumulative((0.0,)), Spread(vectors=0.4, ngrams=0)
    fitting = (features, link.targets(spans(labels)), link, spread, features.centre())
    shrunk, calibrated = (
        log_loss(truth, link.probabilities(model.logits(unseen)))
        for model in (fit_linear(*fitting)[0], fit_calibrated(*fitting))
    )
    assert calibrated < shrunk - 0.03


def test_a_rare_class_is_still_flagged():
    chances = np.array([0.3] * 50 + [0.01] * 950)
    assert 0.01 < best_threshold(np.column_stack([1 - chances, chances])) < 0.3


def test_ngram_counts_match_scikit_learn():
    texts = ["dlo dlo manje", "ශ්‍රී ලංකාව", ""]
    direct = HashingVectorizer(
        analyzer="char_wb",
        ngram_range=(2, 4),
        n_features=NGRAM_BUCKETS,
        norm=None,
        alternate_sign=False,
    ).transform(texts)
    direct.data = 1 + np.log(direct.data)
    assert abs(count_ngrams(texts) - direct).max() < 1e-6
