"""Matching a file of ids and labels alone to the messages that have those ids."""

from collections.abc import Iterable

from ml_core.data.readers import RecordReader
from ml_core.data.records import Record
from ml_core.errors import InputError
from webapp.projects.models import Project, Use


def labels_by_row_key(
    project: Project, reader: RecordReader, records: Iterable[Record]
) -> tuple[dict[int, str], int]:
    """Also return how many of the ids no message has."""
    wanted, labels = _by_id(reader, records), {}
    fingerprints: dict[str, int] = {}
    items = project.items.exclude(use=Use.SOURCE).exclude(external_id="")
    for name, key, print_ in items.values_list("external_id", "row_key", "fingerprint").iterator():
        if name in wanted:
            if fingerprints.setdefault(name, print_) != print_:
                raise InputError(
                    f'different messages have the id "{name}". Put the texts in with the labels.'
                )
            labels[key] = wanted[name]
    if not labels:
        raise InputError(
            f"{reader.name} holds only ids and labels, and no message has one of its ids. Import "
            "the messages first."
        )
    return labels, len(wanted) - len(fingerprints)


def _by_id(reader: RecordReader, records: Iterable[Record]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for record in records:
        if record.label and not record.id:
            raise reader.error_at(record.line, "this label has no id. Add one.")
        if record.label and labels.setdefault(record.id or "", record.label) != record.label:
            raise reader.error_at(record.line, f'"{record.id}" has two labels. Keep one.')
    return labels
