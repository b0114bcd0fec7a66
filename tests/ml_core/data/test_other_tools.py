"""Exports as Label Studio 1.23 and doccano 1.8 shape them. The texts are model-written."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml_core.data.readers import read_records
from ml_core.errors import InputError


def annotation(*choices, **more):
    return {"result": [{"type": "choices", "value": {"choices": list(choices)}}], **more}


def labels_read(file, *annotations):
    guess = [annotation("Guessed")]
    task = {"id": 5, "data": {"text": "no water"}, "annotations": annotations, "predictions": guess}
    (record,) = read_records(file("tasks.json", json.dumps([task])))
    assert (record.id, record.text, record.meta) == ("5", "no water", {})
    return record.label


@pytest.mark.parametrize(
    ("annotations", "label"),
    [
        ([], None),
        ([annotation("Food", was_cancelled=True)], None),
        ([annotation("Food"), annotation("Water"), annotation("Water")], "Water"),
        ([annotation("Food", ground_truth=True), annotation("Water"), annotation("Water")], "Food"),
        ([annotation("Not urgent"), annotation("Extremely urgent")], "extremely_urgent"),
        ([annotation("Not urgent"), annotation("Urgent")], "urgent"),
        ([annotation("Food", "Water")], "Food, Water"),
    ],
)
def test_a_label_studio_task_gives_peoples_label_and_never_its_models(file, annotations, label):
    assert labels_read(file, *annotations) == label


@given(
    st.recursive(
        st.none() | st.integers() | st.sampled_from(["a", "choices"]),
        lambda inner: (
            st.lists(inner, max_size=2)
            | st.dictionaries(st.sampled_from(["result", "value", "choices"]), inner)
        ),
    )
)
def test_an_annotation_of_any_shape_is_read(file, odd):
    assert labels_read(file, odd, annotation("Water"), annotation("Water")) == "Water"


def test_label_studios_flat_export_has_its_label_under_the_controls_name(file):
    header = "annotation_id,annotator,created_at,id,lead_time,need,text,updated_at\n"
    (record,) = read_records(
        file("a.csv", header + "1,1,2027-01-01,5,2.5,Water,no water,2027-01-01\n")
    )
    assert (record.id, record.text, record.label) == ("5", "no water", "Water")


def test_doccanos_lines_are_read(file):
    rows = [{"id": n, "text": "no water", "label": ["Water"] * n, "Comments": []} for n in (0, 1)]
    records = read_records(file("all.jsonl", "\n".join(map(json.dumps, rows))))
    assert [(record.label, record.meta) for record in records] == [(None, {}), ("Water", {})]


@pytest.mark.parametrize(("name", "cause"), [("a.zip", "Unpack"), ("a.parquet", "not a whole")])
def test_what_cannot_be_read_says_why(file, name, cause):
    with pytest.raises(InputError, match=cause):
        read_records(file(name, "PK"))
