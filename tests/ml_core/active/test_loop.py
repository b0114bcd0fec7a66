import numpy as np
import pytest

from ml_core.active.learning_curve import LearningCurve
from ml_core.active.loop import Loop
from ml_core.active.near_copies import near_copies
from ml_core.active.simulation import Simulation
from ml_core.catalog.strategies import STRATEGIES
from ml_core.classify.features import Features, count_ngrams
from ml_core.classify.featurizer import Featurizer
from ml_core.data.labels import URGENCY
from tests.invented import messages

POOL = messages(300)
FEATURES = Featurizer("none").fit([record.text for record in POOL])
ANSWERS = dict(enumerate(URGENCY.spans([record.label for record in POOL])))


def first(count):
    return {row: ANSWERS[row] for row in range(count)}


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("labelled", [0, 1, 30, 275, 279, 280])
def test_every_strategy_picks_distinct_open_rows_repeatably(strategy, labelled):
    loop = Loop(URGENCY, FEATURES, withheld=np.arange(290, 300))
    latest = loop.refit(first(labelled))
    chosen, again = (loop.choose(latest, strategy, 20, np.arange(280, 290)).tolist() for _ in "ab")
    assert chosen == again
    assert len(chosen) == len(set(chosen)) == min(20, 280 - labelled)
    assert set(chosen) <= set(range(labelled, 280))


@pytest.mark.parametrize("strategy", ["entropy", "least-confidence", "margin"])
def test_uncertainty_strategies_pick_the_most_doubtful(strategy):
    loop = Loop(URGENCY, FEATURES)
    latest = loop.refit(first(30))
    by_doubt = 30 + abs(latest.outcomes[30:, 1] - 0.5).argsort()
    assert loop.choose(latest, strategy, 5).tolist() == by_doubt[:5].tolist()


def test_auto_visits_each_cluster_before_repeating_one_or_taking_an_outlier():
    random = np.random.default_rng(0)
    clusters = np.repeat(np.eye(40)[:4], 20, axis=0) + random.normal(size=(80, 40)) * 0.02
    vectors = np.concatenate([clusters, np.eye(40)[30:]])
    loop = Loop(URGENCY, Features.of(count_ngrams([""] * 90), vectors))
    assert sorted(loop.choose(loop.refit({}), "auto", 4) // 20) == [0, 1, 2, 3]
    assert sorted(loop.choose(loop.refit({0: range(1)}), "auto", 3) // 20) == [1, 2, 3]


def test_withheld_labels_change_nothing():
    loop = Loop(URGENCY, FEATURES, withheld=np.arange(30, 60))
    np.testing.assert_array_equal(loop.refit(first(60)).outcomes, loop.refit(first(30)).outcomes)


def test_near_copies_are_found():
    original = "the bridge at the old market has fallen and forty people are cut off from help"
    texts = [original, f"RT @a: {original[:-12]}…", "the old market has opened", ""]
    ngrams = Featurizer("none").fit(texts + [record.text for record in POOL]).ngrams
    assert np.flatnonzero(near_copies(ngrams, ngrams[:1])).tolist() == [0, 1]


def test_the_curve_scores_prefixes_of_the_labels_and_follows_a_change():
    tests = np.arange(200, 300)
    loop, truth = Loop(URGENCY, FEATURES, withheld=tests), [POOL[row].label for row in tests]
    curve = LearningCurve(loop)
    traced = curve.trace(loop.refit(first(50)), tests, truth)
    points = traced.points
    assert list(points) == [10, 20, 40, 50]
    assert points[50].value > max(0.9, points[10].value)
    assert traced.gain.value == pytest.approx(points[50].value - points[20].value)
    flipped = {row: range(2) if span.start else range(2, 4) for row, span in first(50).items()}
    assert curve.trace(loop.refit(flipped), tests, truth).points[40].value < 0.3


def test_a_simulation_spends_its_budget_and_learns():
    steps = list(Simulation(POOL, messages(100, seed=1), encoder="none").run(budget=45, batch=20))
    assert [step.labels for step in steps] == [0, 20, 40, 45]
    assert steps[0].scores == {}
    assert steps[-1].scores["macro_f1"] > 0.9
