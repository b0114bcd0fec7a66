import unicodedata

import pytest

from ml_core.data.labels import URGENCY, LabelSet, standard_label
from ml_core.data.text import clean, direction, fingerprint, words


def test_words_stay_whole_in_indic_scripts():
    assert words("ශ්‍රී ලංකාව, ପାଣି!") == ["ශ්‍රී", "ලංකාව", "ପାଣି"]


def test_cleaning_drops_addresses_and_splits_hashtags():
    text = "RT @news: #FloodRelief &amp; #need_water https://t.co/x ask @bob or a@b.org"
    assert clean(text) == "Flood Relief & need water ask or a@b.org"


def test_cleaning_lowers_shouting_but_not_abbreviations():
    assert clean("WE ARE HERE now, tell the UN") == "we are here now, tell the UN"


@pytest.mark.parametrize(
    "copy",
    [
        "RT @a: RT @b: Èd nan kay 12",
        "ÈD  NAN KAY 12!!",
        "Èd nan kay 12 http://t.co/abc",
        unicodedata.normalize("NFD", "Èd nan kay 12"),
    ],
)
def test_copies_share_a_fingerprint(copy):
    assert fingerprint(copy) == fingerprint("Èd nan kay 12")


def test_different_messages_do_not():
    texts = ["Èd nan kay 12", "Èd nan kay 13", "🆘", "🙂", "?", "!", "http://a.b/1", "http://a.b/2"]
    assert len(set(map(fingerprint, texts))) == len(texts)


def test_direction_follows_most_of_the_letters():
    assert direction("RT @someone: SOS نحتاج إلى ماء") == "rtl"
    assert direction("ماء is the word for water") == "ltr"


def test_urgency_labels_are_recognised_and_others_kept():
    typed = ["Extremely Urgent", "NOT-URGENT", "non urgent", "somewhatUrgent", "Urgent care"]
    assert [standard_label(label) for label in typed] == [
        "extremely_urgent", "not_urgent", "not_urgent", "somewhat_urgent", "Urgent care",
    ]  # fmt: skip


def test_not_urgent_is_wider_in_two_level_data():
    assert LabelSet.covering(["urgent", "somewhat_urgent"]) == URGENCY
    assert URGENCY.spans(["not_urgent", "urgent"]) == [range(2), range(2, 4)]
    assert URGENCY.spans(["not_urgent", "extremely_urgent"]) == [range(1), range(3, 4)]
