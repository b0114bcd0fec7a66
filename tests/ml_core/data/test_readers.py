import contextlib
import csv
import datetime
import gzip
import io
import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml_core.data.readers import RecordReader, read_labelled, read_records
from ml_core.data.records import Record
from ml_core.data.tables import ReadOptions
from ml_core.errors import InputError

CLEAN = [
    Record("lapli tonbe, kay la kraze", "1", "extremely_urgent"),
    Record("mèsi anpil", "2", "not_urgent"),
]
SHARED_INPUTS = Path(__file__).parents[4] / "shared" / "inputs"


@pytest.mark.parametrize(
    "header",
    [
        "id,text,label",
        "ID,Message,Urgency",
        " Id , TEXT , Label ",
        "tweet_id,tweet_text,urgency_level",
        "messageId,Message (original),Urgency Label",
        "tweetid,Full text,Category",
        "\ufeffid,Mesaj,Étiquette",
        '"id","text","label"',
        "id,what they wrote,how bad",
    ],
)
def test_headers_are_recognised_however_they_are_spelled(file, header):
    body = '\n1,"lapli tonbe, kay la kraze",Extremely Urgent\n2,mèsi anpil,NOT-URGENT\n'
    assert read_records(file("a.csv", header + body)) == CLEAN


@given(
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.lists(
        st.sampled_from([[], ["Messages"], ["Exported", "2 May"], ["", "", ""]]), max_size=3
    ),
    order=st.permutations(range(3)),
    padding=st.integers(0, 2),
    name=st.sampled_from(["a.csv", "a.TSV", "a.txt", "a.csv.gz"]),
)
def test_every_way_of_saving_a_table_reads_the_same(
    file, separator, line_end, encoding, quoting, above, order, padding, name
):
    rows = [["id", "text", "label"], *([r.id, r.text, r.label] for r in CLEAN)]
    rows = [[row[column] for column in order] + [""] * padding for row in rows]
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([*above, *rows[:2], [""] * 3, rows[2], []])
    content = buffer.getvalue().encode(encoding)
    assert read_records(file(name, gzip.compress(content) if "gz" in name else content)) == CLEAN


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('id,text\n1, "a, b" \n2,c\n', ["a, b", "c"]),
        (
            'id\ttext\n1\t"Help" she said\n2\tpipe of 5" broke\n',
            ['"Help" she said', 'pipe of 5" broke'],
        ),
        ('id,text\n1,"say \\"yes\\" now"\n', ['say "yes" now']),
        ("'id','text'\n'1','a, b'\n", ["a, b"]),
        ('id,text\n1,"two\r\nlines, here"\n', ["two\nlines, here"]),
        ("text\nhelp, we are here\nfine\n", ["help, we are here", "fine"]),
        ("id,text\n1,a\nid,text\n2,b\n", ["a", "b"]),
        ("id,text,label\n1,a,urgent,\n2,b,urgent\n3,c\n", ["a", "b", "c"]),
        ("sep=;\nid;text\n1;a, b\n", ["a, b"]),
        ("1,water is rising fast\n2,send a message\n", ["water is rising fast", "send a message"]),
        ("id,text\n1,nan\n2,NA\n3,None\n", ["nan", "NA", "None"]),
    ],
)
def test_tables_as_people_type_them(file, content, texts):
    assert [record.text for record in read_records(file("a.csv", content))] == texts


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('id,text\n1,calm\n2,"come now\n3,wet\n', 3),
        ('id,text\n1,"come now\n2,wet\n3,pipe of 5"\n', 2),
        ('id,text\n1,"come now\n2,"wet, cold"\n', 2),
        ('text,label\n"come now,urgent\nthe end",urgent\n', 2),
        ('id\ttext\n1\tcalm\n2\t"come now', 3),
        ("id,text,place\n1,calm,north\n2,come, now,east\n", 3),
        ("id,text,place\n1,calm,north\n2,come, now,\n3,wet,west\n", 3),
        ("id,text,place,\n1,calm,north,\n2,come, now,east,\n3,wet,west,\n", 3),
        ("Log\n\nid,text\n1,two people\nare under the roof\n2,calm\n", 5),
    ],
)
def test_rows_that_would_lose_text_are_refused_by_line(file, content, line):
    with pytest.raises(InputError, match=rf"a\.csv, line {line}: "):
        read_records(file("a.csv", content))


def test_plain_lines_are_whole_messages(file):
    lines = ['"come, now', "help, message, please", "SMS", "1, 2, 3"]
    assert [r.text for r in read_records(file("a.txt", "\n\n".join(lines)))] == lines


def test_other_columns_are_kept_exactly(file):
    [record] = read_records(file("a.csv", "user id,text,phone,text\n7,hi,0700,again\n"))
    assert record == Record("hi", meta={"user id": "7", "phone": "0700", "text 4": "again"})


def test_rows_left_out_are_reported(file):
    reader = RecordReader(file("a.csv", "Log\nid,text\n1,hi\n2,\n"))
    assert len(list(reader)) == 1
    assert reader.notes() == [
        "Left out 1 row above the header (line 1).",
        "Left out 1 row with no text (line 4).",
    ]


TEXTS = ["we need water now", "we are trapped here", "the bridge is down"]


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("channel.csv", "Name,Channel,What they said\nJo,Phone,{}\nAl,SMS,{}\nMo,Radio,{}\n"),
        ("headless.tsv", "{}\trequest\n{}\treport\n{}\tother\n"),
        ("captions.csv", "Source:,SMS\nReport:,Flood\n\nNo,Sa yo ekri\n1,{}\n2,{}\n3,{}\n"),
        ("titles.csv", "Flood\nDay two\nFor the office\nDraft\ntext\n{}\n{}\n{}\n"),
        ("comment.csv", "id,Message reçu,Comment\n1,{},checked\n2,{},\n3,{},dup\n"),
        ("flag.csv", "text,urgent\n{},1\n{},1\n{},0\n"),
        ("markdown.txt", "| id | text |\n|---|---|\n| 1 | {} |\n| 2 | {} |\n| 3 | {} |\n"),
        ("counted.json", '{{"count": 3, "messages": ["{}", "{}", "{}"]}}'),
        ("deep.json", '{{"ok": true, "result": {{"messages": ["{}", "{}", "{}"]}}}}'),
        ("tasks.json", '[{{"data": {{"text": "{}"}}}}, {{"data": {{"text": "{}"}}}}, "{}"]'),
        ("pasted.txt", '{{"text": "{}"}}\n{{"text": "{}"}}\n{{"text": "{}"}}\n'),
    ],
)
def test_the_messages_are_found_among_lookalikes(file, name, layout):
    assert [record.text for record in read_records(file(name, layout.format(*TEXTS)))] == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tsv", 'text\tlabel\n"Help\twater\nno\twater\nfood"\tfood\n', "line 2: a quote"),
        ("a.csv", "text\nbò lanmè\nmèsi\n".encode() + b"m\xe8si\n", "line 4: this line is not"),
        ("a.csv", '"id,text"\n"1,help us"\n', "whole in one cell"),
        ("a.csv", "id,text,label\n1,help,urgent\nno water,urgent\n", "line 3: this row's message"),
        ("a.json", '{"1": "help us now please", "2": "ok"}', "not a list of messages"),
        ("a.json", '[{"text": ["help", "us"]}]', "holds a list or an object"),
    ],
)
def test_what_would_be_misread_is_refused(file, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_records(file(name, content))


def test_commas_in_a_list_of_messages_are_punctuation(file):
    texts = ["Bonjou, nou bezwen dlo", "Tanpri, ede nou", "Mèsi, nou jwenn manje"]
    assert [record.text for record in read_records(file("a.csv", "\n".join(texts)))] == texts


def test_a_models_column_is_not_taken_for_the_label(file):
    content = "text,Model prediction,Final label\nhelp us,urgent,\nthanks,urgent,not urgent\n"
    assert [record.label for record in read_records(file("a.csv", content))] == [None, "not_urgent"]


def test_a_column_of_names_is_not_taken_for_the_messages(file):
    with pytest.raises(InputError, match="no column clearly holds"):
        read_records(file("a.csv", "id,label,town\n1,urgent,Jakmèl\n2,not_urgent,Okap\n"))


def test_guesses_can_be_corrected(file):
    path = file("a.csv", "a,b,label\nнужна вода,скорее сюда,x\n".encode("cp1251"))
    with pytest.raises(InputError, match="encoding"):
        read_records(path)
    with pytest.raises(InputError, match="no column clearly holds"):
        read_records(path, ReadOptions(encoding="windows-1251"))
    options = ReadOptions(text_column="B", label_column="", encoding="windows-1251")
    assert read_records(path, options) == [
        Record("скорее сюда", meta={"a": "нужна вода", "label": "x"})
    ]


def test_a_long_file_is_not_misread_where_its_sample_cuts_a_letter(file, monkeypatch):
    monkeypatch.setattr("ml_core.data.files._SAMPLE_BYTES", 64)
    for shift in "", "a", "aa":
        text = shift + "èè è " * 40 + "è"
        assert read_records(file("a.txt", text))[0].text == text


@pytest.mark.parametrize(
    "shape",
    [
        lambda rows: json.dumps(rows),
        lambda rows: json.dumps({"count": 2, "messages": rows}, indent=2),
        lambda rows: "\r\n\r\n".join(map(json.dumps, rows)),
        lambda rows: "\n".join(json.dumps(row, indent=1) for row in rows),
        lambda rows: f"```json\n{json.dumps(rows, indent=1)}\n```\n",
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_in_any_layout(file, shape, name):
    rows = [
        {"id": 1, "text": CLEAN[0].text, "label": "Extremely urgent"},
        {"ID": 2.0, "message": CLEAN[1].text, "Label": "not urgent", "note": None},
    ]
    assert read_records(file(name, shape(rows))) == CLEAN


def test_a_key_that_first_appears_far_down_is_still_a_label(file):
    lines = ['{"text": "a"}'] * 500 + ['{"text": "b\\ud83d", "label": "Urgent"}']
    assert read_labelled(file("a.jsonl", "\n".join(lines)))[-1] == Record("b\ufffd", label="urgent")


def test_workbook_cells_read_as_they_were_typed(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("log")
    for row in (
        ["Hotline"],
        [],
        ["Text", "phone", "day"],
        [911, 700, datetime.date(2020, 1, 2), "x"],
    ):
        sheet.append(row)
    sheet["B4"].number_format = "00000"
    book.save(tmp_path / "a.xlsx")
    meta = {"phone": "00700", "day": "2020-01-02", "column 4": "x"}
    assert read_records(tmp_path / "a.xlsx") == [Record("911", meta=meta)]

    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="several sheets"):
        read_records(tmp_path / "a.xlsx")
    assert len(read_records(tmp_path / "a.xlsx", ReadOptions(sheet="log"))) == 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "no messages"),
        ("a.pdf", "x", "cannot be read"),
        ("a.csv.gz", "plain", "gzip"),
        ("a.xlsx", "plain", "workbook"),
        ("a.txt", "x" * 1_000_001, "line 1: this line has over"),
        ("a.csv", "text" + "," * 1000 + "\nx", "columns"),
        ("a.json", f'["{"x" * 1_000_001}"]', "a cell has over"),
        ("a.txt", "\n" * 5_000_002, "over 5,000,000 lines"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.jsonl", '{"text": "a"}\n{"text": }\n', "line 2: this is not valid JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_name_their_cause(file, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_records(file(name, content))


def test_too_many_rows_are_refused(file, monkeypatch):
    monkeypatch.setattr("ml_core.data.readers.MAX_ROWS", 100)
    assert len(read_records(file("a.txt", "hi there\n" * 100))) == 100
    with pytest.raises(InputError, match="over 100 rows"):
        read_records(file("a.txt", "hi there\n" * 101))


@given(
    content=st.binary(max_size=60)
    | st.text("a1,;\t\"'\\\n {}[]:text", max_size=60).map(str.encode),
    extension=st.sampled_from(["csv", "txt", "json", "xlsx", "tsv.gz"]),
)
def test_any_bytes_give_storable_records_or_a_clear_error(file, content, extension):
    with contextlib.suppress(InputError):
        for record in read_records(file(f"a.{extension}", content)):
            assert record.text.encode()
            assert "\0" not in record.text


@pytest.mark.skipif(not SHARED_INPUTS.is_dir(), reason="the outside test files are not here")
def test_the_outside_files_give_their_expected_results():
    for name, expected in json.loads((SHARED_INPUTS / "expected.json").read_bytes()).items():
        if "rows" in expected:
            assert read_records(SHARED_INPUTS / name) == [Record(**row) for row in expected["rows"]]
        else:
            with pytest.raises(InputError, match=f"line {expected['refused_naming_line']}:"):
                read_records(SHARED_INPUTS / name)
