import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml_core.data.readers import RecordReader
from ml_core.data.records import Record
from ml_core.data.trees.checks import checked
from ml_core.data.trees.splitting import split
from ml_core.data.writers import write_records


# Model-written. Spaces part the words, and a bar the sentences.
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Dr. Ba said "Go." We can\'t!', 'Dr . Ba said " Go . " | We can\'t !'),
        ("It is 3.5 km, i.e. far... Run", "It is 3.5 km , i.e. far ... | Run"),
        ("See https://a.example/x?y=1.", "See https://a.example/x?y=1 ."),
        ("ශ්‍රී ලංකාව. උදව් කරන්න", "ශ්‍රී ලංකාව . | උදව් කරන්න"),
        ("पानी चाहिए। जल्दी आओ।", "पानी चाहिए । | जल्दी आओ ।"),
        ("أين الماء؟ هنا، قريب", "أين الماء ؟ | هنا ، قريب"),
        ("要水。快来", "要 水 。 | 快 来"),
        ("one line\nanother", "one line | another"),
    ],
)
def test_text_in_any_script_is_split(text, expected):
    assert " | ".join(" ".join(form for form, _ in tokens) for tokens in split(text)) == expected


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from(" .\n'-a1")))
def test_no_character_is_lost_and_only_the_annotation_is_missing(tmp_path, text):
    write_records([Record(text, "an id")], tmp_path / "a.conllu")
    pairs = list(checked(RecordReader(tmp_path / "a.conllu").sentences()))
    forms = [word.form for sentence, _ in pairs for word in sentence.words]
    assert "".join(forms) == "".join(unicodedata.normalize("NFC", text).split())
    assert all(problem.is_gap for _, problems in pairs for problem in problems)


def test_text_with_no_full_stop_still_reads_back(tmp_path):
    write_records([Record("word " * 2500)], tmp_path / "a.conllu")
    sentences = RecordReader(tmp_path / "a.conllu").sentences()
    assert [len(sentence.words) for sentence in sentences] == [1000, 1000, 500]
