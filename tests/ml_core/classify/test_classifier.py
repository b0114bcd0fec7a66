import numpy as np
import pytest
from modAL.uncertainty import margin_sampling
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score

from ml_core import runner
from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.classify.classifier import Classifier, train_classifier
from ml_core.classify.features import Features, count_ngrams
from ml_core.classify.starter import starter_for
from ml_core.classify.starter.model import WEIGHTS_FILE
from ml_core.data.labels import URGENCY, URGENCY_LEVELS, LabelSet, is_urgent
from ml_core.data.records import Record
from ml_core.errors import InputError
from tests.invented import messages

FOREIGN_TEST = messages(200, seed=9, foreign=True)


@pytest.mark.parametrize("given_as", ["source", "train"])
def test_labels_carry_to_another_language_through_the_encoder(tiny_encoder, given_as):
    data = {given_as: messages(200), "unlabelled": messages(200, seed=1, foreign=True)}
    assert train_classifier(**data, encoder=tiny_encoder).evaluate(FOREIGN_TEST)["macro_f1"] > 0.9
    assert train_classifier(**data, encoder="none").evaluate(FOREIGN_TEST)["macro_f1"] < 0.7


def test_a_few_wrong_labels_do_not_overturn_the_source(tiny_encoder):
    pool = messages(200, seed=1, foreign=True)
    wrong = [Record(r.text, label="urgent") for r in pool if r.label == "not_urgent"][:4]
    model = train_classifier(wrong, messages(200), pool, encoder=tiny_encoder)
    assert model.evaluate(FOREIGN_TEST)["macro_f1"] > 0.8


def test_many_labels_overturn_a_wrong_source(tiny_encoder):
    flipped = [
        Record(r.text, label="urgent" if r.label != "urgent" else "not_urgent")
        for r in messages(200)
    ]
    model = train_classifier(messages(300, seed=1, foreign=True), flipped, encoder=tiny_encoder)
    assert model.evaluate(FOREIGN_TEST)["macro_f1"] > 0.9


def test_two_level_and_four_level_data_train_one_ordered_model():
    texts = ["calm day", "small worry", "real trouble", "mortal peril"]
    graded = [Record(text, label=label) for text, label in zip(texts, URGENCY_LEVELS, strict=True)]
    coarse = [Record("flooded house", label="urgent"), Record("nice song", label="not_urgent")]
    model = train_classifier(graded * 40, coarse * 40, encoder="none")
    assert model.predict(texts).tolist() == list(URGENCY_LEVELS)
    flooded, song = model.predict_proba(["flooded house", "nice song"]) @ [
        is_urgent(label) for label in model.classes_
    ]
    assert flooded > 0.5 > song


def test_any_labels_work_and_a_scale_keeps_its_order():
    texts, labels = ["cold snow", "mild air", "hot sun"] * 10, ["low", "mid", "high"] * 10
    assert Classifier("none").fit(texts, labels).predict(texts[:3]).tolist() == labels[:3]
    scale = Classifier("none", order=["low", "mid", "high"]).fit(texts, labels)
    assert next(scale.predict_rows([]))[2:] == ["p_low", "p_mid", "p_high"]
    assert scale.predict(["cold sun"]).tolist() == ["mid"]


def test_scikit_learn_and_modal_can_drive_it():
    records = messages(90)
    texts, labels = [r.text for r in records], [int(r.label == "urgent") for r in records]
    assert cross_val_score(Classifier("none"), texts, labels, cv=3).mean() > 0.9
    model = Classifier("none").fit(texts, labels)
    assert margin_sampling(model, ["trapped rescue", "trapped music", "music thanks"])[0] == [1]


def test_a_model_saved_from_python_loads_the_same(tiny_encoder, tmp_path):
    model = train_classifier(messages(50), encoder=tiny_encoder)
    model.save(tmp_path / "model")
    texts = [record.text for record in FOREIGN_TEST]
    np.testing.assert_array_equal(
        runner.load(tmp_path / "model").predict_proba(texts), model.predict_proba(texts)
    )


def test_one_label_alone_is_refused():
    with pytest.raises(InputError, match="at least two labels"):
        Classifier("none").fit(["a", "b"], ["urgent", "urgent"])


def test_the_starter_is_small_and_picks_the_head_that_suits_the_texts():
    starter = starter_for(URGENCY, DEFAULT_ENCODER)
    assert WEIGHTS_FILE.stat().st_size < 8000
    for head, centre in enumerate(starter.centres):
        assert starter.shares(Features.of(count_ngrams([""]), centre[None])).argmax() == head
    assert starter_for(URGENCY, "another/encoder") is None
    assert starter_for(LabelSet(("a", "b")), DEFAULT_ENCODER) is None


@pytest.mark.parametrize("labels", [("Urgent", "not urgent", "not urgent"), (1, 10, 2)])
def test_scikit_learns_metrics_understand_its_answers(labels):
    texts, given = ["need water", "good morning", "nice song"] * 10, labels * 10
    model = Classifier(encoder="none").fit([*texts, "blank", "gap"], [*given, None, float("nan")])
    assert model.classes_.tolist() == sorted(set(labels))
    assert model.score(texts, given) == 1
    assert log_loss(given, model.predict_proba(texts)) < 0.2


def test_a_misspelt_urgency_label_does_not_become_a_class():
    with pytest.raises(InputError, match='"urgnet" looks like a misspelling'):
        Classifier(encoder="none").fit(["a", "b", "c"], ["urgent", "not urgent", "urgnet"])


def test_a_few_four_level_labels_among_two_level_ones_silence_no_alarm():
    train, test = messages(200), messages(100, seed=1)
    texts, labels = [r.text for r in train], [r.label for r in train]
    model = Classifier(encoder="none").fit([*texts, "trapped"], [*labels, "extremely_urgent"])
    assert model.evaluate(test)["recall"] > 0.9
