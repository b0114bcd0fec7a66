"""The rows of a dataset of messages, as its options shape them."""

from collections.abc import Iterator

from ml_core.data.labels import BINARY_URGENCY, is_urgent
from ml_core.data.records import Record
from webapp.datasets.anonymity import anonymous
from webapp.datasets.models import Content, Dataset
from webapp.learning.guesses import Guesses
from webapp.projects import exporting
from webapp.projects.exporting import ADDED_COLUMNS, MODEL_COLUMNS, Exported
from webapp.review.exporting import votes_by_item

_VOTE_COLUMNS = ("split", "informant", "counted")


class Rows:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.project = dataset, dataset.project
        self.is_bare = dataset.is_for_publishing and not dataset.keeps_columns
        self._names = exporting.exported_names(
            self.project.columns, {*ADDED_COLUMNS, *_VOTE_COLUMNS}
        )
        self._imported = list(self._names.values())
        self._guesses = Guesses(self.project) if dataset.has_predictions else None

    @property
    def columns(self) -> list[str]:
        """Those beside the id, the text and the label."""
        own = _VOTE_COLUMNS if self.dataset.content == Content.VOTES else exporting.LABEL_COLUMNS
        guesses = MODEL_COLUMNS if self.dataset.has_predictions else ()
        return [*own, *guesses, *([] if self.is_bare else self._imported)]

    def __iter__(self) -> Iterator[Record]:
        columns, content = self.columns, self.dataset.content
        rows = exporting.exported(
            self.project, self._names, labelled_only=content == Content.LABELLED
        )
        for row in self._as_votes(rows) if content == Content.VOTES else rows:
            record = self._anonymous(row) if self.dataset.is_for_publishing else row.record
            if record.label and self.dataset.is_binary:
                record.label = BINARY_URGENCY[is_urgent(record.label)]
            values = record.meta | self._guess(row.original)
            record.meta = {name: values[name] for name in columns if name in values}
            yield record

    def _as_votes(self, rows: Iterator[Exported]) -> Iterator[Exported]:
        """Votes are joined by the id, so they get ours: a file's may be missing, or repeat."""
        votes = votes_by_item(self.project)
        for pk, original, record in rows:
            for name, is_counted, label in votes.get(pk, ()):
                meta = record.meta | {"informant": name, "counted": str(is_counted).lower()}
                yield Exported(pk, original, Record(record.text, _own_id(pk), label, meta))

    def _anonymous(self, row: Exported) -> Record:
        """An id may be a phone number or lead to a tweet, and masked ones would collide."""
        record = row.record
        meta = {n: anonymous(v) if n in self._imported else v for n, v in record.meta.items()}
        is_id_safe = not self.is_bare and record.id and anonymous(record.id) == record.id
        name = record.id if is_id_safe else _own_id(row.pk)
        return Record(anonymous(record.text), name, record.label, meta)

    def _guess(self, item: int) -> dict[str, str]:
        if not (said := self._guesses and self._guesses.of(item)):
            return {}
        chance = said.probabilities[said.label] if self.project.own_labels else said.chance
        return dict(zip(MODEL_COLUMNS, (said.label, f"{chance:.4f}"), strict=True))


def _own_id(pk: int) -> str:
    return f"item-{pk}"
