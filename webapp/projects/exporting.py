"""A project's messages and people's labels, as a stream. A model's guesses are never among them."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db.models import TextField
from django.db.models.functions import Cast

from ml_core.data.records import Record
from ml_core.data.writers import TEXT_WRITERS
from webapp.projects.models import Project, Use

LABEL_COLUMNS = ("split", "label_source")
MODEL_COLUMNS = ("model_label", "model_probability")
ADDED_COLUMNS = (*LABEL_COLUMNS, *MODEL_COLUMNS)
_ROWS_PER_QUERY = 2000


class Exported(NamedTuple):
    pk: int
    original: int  # for a copy, the item that stands for it
    record: Record


def export_chunks(project: Project, extension: str, labelled_only: bool) -> Iterator[str]:
    names = exported_names(project.columns)
    records = (row.record for row in exported(project, names, labelled_only))
    return TEXT_WRITERS[extension](records, [*LABEL_COLUMNS, *names.values()])


def exported_names(columns: list[str], added: Iterable[str] = LABEL_COLUMNS) -> dict[str, str]:
    """Rename imported columns that would hide the ones that we add."""
    names = {name: name for name in columns}
    for name in set(added) & set(columns):
        while names[name] in columns:
            names[name] = f"imported_{names[name]}"
    return names


def exported(project: Project, names: dict[str, str], labelled_only: bool) -> Iterator[Exported]:
    for rows in _batches(project):
        copied = {fingerprint for *_, fingerprint, use, _, _ in rows if use == Use.COPY}
        originals = project.originals_of(copied)
        for pk, external_id, text, stored_meta, fingerprint, use, label, is_informants in rows:
            original = pk
            if use == Use.COPY:
                # It shares its original's split, so that no test text is trained on.
                first = originals[fingerprint]
                original, use, is_informants = first.pk, first.use, first.is_informants_label
                label = first.label if is_informants or not label else label
            if not label and labelled_only:
                continue
            meta = {"split": use}
            if label:
                meta["label_source"] = "informant" if is_informants else "file"
            if stored_meta != "{}":
                meta.update({names[name]: value for name, value in json.loads(stored_meta).items()})
            yield Exported(pk, original, Record(text, external_id or None, label or None, meta))


def _batches(project: Project) -> Iterator[list[tuple]]:
    """Page by id, so that no query or transaction lasts the whole download."""
    fields = ("fingerprint", "use", "label", "is_informants_label")
    items = project.items.exclude(use=Use.SOURCE).order_by("pk")
    rows = items.values_list("pk", "external_id", "text", Cast("meta", TextField()), *fields)
    after = 0
    while batch := list(rows.filter(pk__gt=after)[:_ROWS_PER_QUERY]):
        yield batch
        after = batch[-1][0]
