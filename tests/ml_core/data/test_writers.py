import csv

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml_core.data.readers import RecordReader, read_records
from ml_core.data.records import Record
from ml_core.data.writers import write_records
from ml_core.errors import InputError

awkward = st.sampled_from([*"\"',;\t\n=+-@\\ 1", "\u200d", "ශ්", "ماء", "😭"])
letters = st.characters(categories=["L", "M", "N", "P", "S"])
cells = (
    st.lists(awkward | letters, min_size=1, max_size=12).map("".join).map(str.strip).filter(bool)
)
records = st.builds(
    Record,
    text=cells,
    id=st.none() | st.from_regex(r"[0-9a-f]{1,20}", fullmatch=True),
    label=st.sampled_from([None, "urgent", "not_urgent", "Water / food"]),
    meta=st.dictionaries(st.sampled_from(["place", "phone"]), cells),
)


@pytest.mark.parametrize(
    "extension", ["csv", "tsv", "jsonl", "json", "xlsx", "parquet", "jsonl.gz"]
)
@given(written=st.lists(records, min_size=1, max_size=4))
def test_what_is_written_reads_back_the_same(tmp_path, extension, written):
    write_records(written, tmp_path / f"a.{extension}")
    assert read_records(tmp_path / f"a.{extension}") == written


def test_no_cell_runs_as_a_formula(tmp_path):
    written = [Record("=1+1", "@id", meta={"-name": "+1 more", "phone": "+50912"})]
    write_records(written, tmp_path / "a.csv")
    assert list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())) == [
        ["id", "text", "label", "'-name", "phone"],
        ["'@id", "'=1+1", "", "'+1 more", "+50912"],
    ]
    write_records(written, tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["B2"].data_type == "s"


def test_a_failed_conversion_leaves_the_target_alone(file, tmp_path):
    target = file("out.jsonl", "earlier work")
    broken = file("in.csv", "id,text\n" + "1,fine\n" * 3000 + '2,"open\n')
    with pytest.raises(InputError, match="line 3002"):
        write_records(RecordReader(broken), target)
    assert target.read_text() == "earlier work"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.jsonl"]
