import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml_core.cli import build_parser, execute
from ml_core.data.readers import RecordReader, read_records
from ml_core.data.trees import conllu
from ml_core.data.trees.checks import checked
from ml_core.errors import InputError

# Model-written. A bar stands for a tab, and a slash for CoNLL-U's own bar.
TREE = """\
#no space here
# sent_id = a1
# text = We can't lift 10 000.
1|We|we|PRON|_|Case=Nom/Number=Plur|4|nsubj|4:nsubj/4.1:nsubj|_
2-3|can't|_|_|_|_|_|_|_|_
2|ca|can|AUX|MD|_|4|aux|4:aux|_
3|n't|not|PART|_|Polarity=Neg|4|advmod|4:advmod|Z=1/A=2
4|lift|lift|VERB|_|_|0|root|0:root|_
4.1|carry|_|_|_|_|_|_|4:conj:or|_
5|10 000|10 000|NUM|_|_|4|obj|4:obj|SpaceAfter=No
6|.|.|PUNCT|_|_|4|punct|4:punct|_

""".replace("|", "\t").replace("/", "|")
TWO = TREE + TREE.replace("a1", "a2")


def rewritten(path):
    return "".join(conllu.chunks(RecordReader(path).sentences()))


def flags(path):
    return [problem for _, found in checked(RecordReader(path).sentences()) for problem in found]


@pytest.mark.parametrize(
    "content",
    [
        TWO,
        TWO.replace("\n", "\r\n").encode("utf-8-sig"),
        TWO.encode("utf-16"),
        TWO.rstrip(),
        "\n" + TWO.replace("\n\n", "\n \t\n\n"),
        TWO.replace("\t_\n", "\t_\t\n"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_one(file, content):
    path = file("a.conllu", content)
    assert rewritten(path) == TWO
    assert flags(path) == []


FIELD = st.text(st.characters(codec="utf-8", exclude_characters="\t\n\r\0"), min_size=1, max_size=5)


@given(
    st.lists(st.lists(st.lists(FIELD, min_size=9, max_size=9), min_size=1, max_size=4), max_size=3)
)
def test_any_fields_come_back_as_they_were_and_can_be_checked(file, sentences):
    content = "".join(
        "".join("\t".join([str(n), *fields]) + "\n" for n, fields in enumerate(words, 1)) + "\n"
        for words in sentences
    )
    path = file("a.conllu", content)
    assert rewritten(path) == content
    assert len(flags(path)) >= len(sentences)  # none has a sent_id


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1\tWe\twe", "1 We we", "line 4: a word needs 10 fields"),
        ("\tMD\t", "\t\t", "line 6: XPOS is empty"),
        ("6\t.", "06\t.", 'line 11: "06" is not an ID'),
        ("6\t.", "7\t.", "line 11: word 6 should come here"),
        ("2-3", "3-4", "line 5: the token 3-4 must stand just before word 3"),
        ("2-3", "2-9", "line 5: the token 2-9 must span words that exist"),
        ("4.1\tcarry", "4.2\tcarry", "line 9: the empty node 4.2 is out of order"),
        ("_\n\n", "_\n", "line 12: a comment stands among the words"),
        ("000.\n", "000.\n\n", "line 1: no words follow"),
        ("#no", "#\n" * 3000, "line 2001: this sentence has over"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(file, old, new, cause):
    with pytest.raises(InputError, match=f"a.conllu, {cause}"):
        rewritten(file("a.conllu", TWO.replace(old, new, 1)))


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("0\troot", "1\troot", 4, "form a cycle"),
        ("4\tobj", "0\tobj", 10, "is a root, and so is word 4"),
        ("4\tobj", "9\tobj", 10, "is not a word of this sentence"),
        ("\tobj\t", "\tObj\t", 10, "not a universal relation"),
        ("NUM", "num", 10, "not a universal part of speech"),
        ("Case=Nom|Number=Plur", "Number=Plur|Case=Nom", 4, "alphabetical order"),
        ("Case=Nom", "Case=nom", 4, "is not a feature"),
        ("4:aux", "2:aux|4:aux", 6, "not another node"),
        ("4:aux", "_", 6, "no enhanced arcs lead"),
        ("4:aux", "4:aux|1:aux", 6, "in order of head"),
        ("can't\t_", "can't\tcan", 5, "only a FORM and MISC"),
        ("Z=1", "SpaceAfter=No", 7, "belongs on a written token"),
        ("\tMD", "\tM D", 6, "XPOS has a stray space"),
        ("\twe\t", "\twe\u0301\t", 4, "NFC"),
        ("SpaceAfter=No", "_", 1, "do not spell"),
        ("# sent_id = a1", "#", 1, "exactly one"),
        ("a2", "a1", 13, "used at line 1"),
        ("#no space here", "# parallel_id = nothing", 1, "parallel_id"),
    ],
)
def test_an_invalid_tree_is_kept_and_flagged(file, old, new, line, cause):
    content = TWO.replace(old, new, 1)
    path = file("a.conllu", content)
    assert rewritten(path) == content
    (problem,) = flags(path)
    assert (problem.line, problem.is_gap) == (line, False)
    assert cause in problem.cause


def test_a_missing_head_is_a_gap_and_no_fault(file):
    (problem,) = flags(file("a.conllu", TREE.replace("0\troot", "_\troot")))
    assert (problem.cause, problem.is_gap) == ("word 4 has no head.", True)


def test_convert_copies_trees_and_names_the_flagged(file, tmp_path, capsys):
    content = TWO.replace("NUM", "num", 1)
    source, target = file("a.conllu.gz", gzip.compress(content.encode())), tmp_path / "b.conllu"
    assert execute(build_parser()[0], ["convert", str(source), str(target)]) == 0
    assert target.read_bytes() == content.encode()
    assert 'line 10: "num" is not' in capsys.readouterr().err


def test_sentences_serve_as_messages(file):
    records = read_records(file("a.conllu", TWO))
    assert [(r.id, r.text) for r in records] == [(n, "We can't lift 10 000.") for n in ("a1", "a2")]
