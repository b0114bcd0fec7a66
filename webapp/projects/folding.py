"""Files with a row for each person's answer: Label Studio's flat ones, and our own votes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from ml_core.data.labels import majority_of_any
from ml_core.data.records import Record

_OF_ONE_ANSWER = {"annotation_id", "annotator", "lead_time", "informant", "counted"}


def folded(records: Iterable[Record]) -> Iterator[Record]:
    """Make one record of a message's adjacent answers, with the label that most of them give."""
    for key, group in groupby(records, _message_answered):
        if key is None:
            yield from group
            continue
        answers = list(group)
        labels = [a.label for a in answers if a.label and a.meta.get("counted") != "false"]
        meta = {name: v for name, v in answers[0].meta.items() if name not in _OF_ONE_ANSWER}
        yield replace(answers[0], label=majority_of_any(labels) or None, meta=meta)


def _message_answered(record: Record) -> tuple[str | None, str] | None:
    meta = record.meta
    is_an_answer = "annotation_id" in meta or ("counted" in meta and "informant" in meta)
    return (record.id, record.text) if is_an_answer else None
