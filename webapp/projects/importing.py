"""Importing messages, with any labels that their file gives them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, islice

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.template.defaultfilters import pluralize
from django.utils import timezone

from ml_core.data.readers import RecordReader
from ml_core.data.records import Record
from ml_core.data.text import fingerprint
from webapp.annotation.labels import label_from_files
from webapp.annotation.models import Action, Annotation
from webapp.config import sql
from webapp.jobs.attempts import Attempt
from webapp.projects.exporting import LABEL_COLUMNS
from webapp.projects.folding import folded
from webapp.projects.label_files import labels_by_row_key
from webapp.projects.lifecycle import complete_import
from webapp.projects.models import ASKED, Item, Project, Upload, Use
from webapp.projects.rows import ITEM_FIELDS, RowKeys, find_items, identity_of
from webapp.projects.search_keys import search_key_of

_ROWS_PER_BATCH = 4000
_ANNOTATION_FIELDS = ("item_id", "upload_id", "token", "action", "label", "created_at")
_to_json = json.JSONEncoder(ensure_ascii=False).encode


class MessageImport:
    def __init__(self, upload: Upload, reader: RecordReader, attempt: Attempt) -> None:
        self.upload, self.project, self.attempt = upload, upload.project, attempt
        self.reader = reader
        self.items = Item.objects.filter(project=self.project)  # with this import's own
        self.added: Counter[str] = Counter()
        self.rows = self.labels = self.unmatched = 0
        self.columns = {name: place for place, name in enumerate(self.project.columns)}
        self.row_keys = RowKeys()

    def run(self) -> None:
        records, size = self._labelled_records(), self.reader.path.stat().st_size
        while batch := list(islice(records, _ROWS_PER_BATCH)):
            if not batch[0].text:
                self._join_labels(chain(batch, records))
                break
            self.rows += len(batch)
            self._add(batch)
            self.attempt.report(f"{self.rows:,} rows read", self.reader.bytes_read, size)
        with self.attempt.saving():
            self._finish()

    def _labelled_records(self) -> Iterator[Record]:
        """Yield the file's records, their labels spelled as the project spells them."""
        known = {None: "", **self.upload.label_map}
        for record in folded(self.reader):
            if record.label not in known:
                known[record.label] = self.project.label_spelled(record.label or "")
            if known[record.label] is None:
                # Noted, so that the preview asks what it means.
                self.upload.label_map[record.label] = None
                self.upload.save(update_fields=["label_map"])
                names = ", ".join(self.project.choices_by_name)
                problem = f'"{record.label}" is not a label of this project. Use one of {names}.'
                raise self.reader.error_at(record.line, problem)
            record.label = known[record.label]
            if self.upload.is_source and not record.label:
                self.added["unlabelled source"] += 1
            else:
                yield record

    def _add(self, batch: list[Record]) -> None:
        keys = self.row_keys.of(identity_of(record, self.upload.is_source) for record in batch)
        present = {key for (key,) in find_items(self.project, "row_key", "row_key", keys)}
        fresh = {key: record for key, record in zip(keys, batch, strict=True) if key not in present}
        rows = self._item_rows(fresh)
        labels = {
            key: record.label
            for key, record in zip(keys, batch, strict=True)
            # Our own export, come back, would pin its informants' labels on their copies.
            if record.label and (key in fresh or record.meta.get("label_source") != "informant")
        }
        with self.attempt.saving():
            sql.insert(Item, ITEM_FIELDS, rows)
            if labels:
                self._annotate(labels)

    def _join_labels(self, records: Iterator[Record]) -> None:
        labels, self.unmatched = labels_by_row_key(self.project, self.reader, records)
        entries = iter(labels.items())
        while batch := dict(islice(entries, _ROWS_PER_BATCH)):
            with self.attempt.saving():
                self._annotate(batch)

    def _item_rows(self, fresh: dict[int, Record]) -> list[tuple[object, ...]]:
        prints = [fingerprint(record.text) for record in fresh.values()]
        # The labels of each message's rows so far, with "" for a row that has none.
        twins: defaultdict[int, set[str | None]] = defaultdict(set)
        found = find_items(self.project, "DISTINCT fingerprint, use, label", "fingerprint", prints)
        for print_, use, label in found:
            if use != Use.SOURCE:
                twins[print_].add(label)
        rows: list[tuple[object, ...]] = []
        train, copy, source = Use.TRAIN.value, Use.COPY.value, Use.SOURCE.value
        # Our own export keeps its splits, or scores before and after would not compare.
        if is_ours := set(LABEL_COLUMNS) <= set(self.reader.columns):
            self.upload.split = "own"
        for (key, record), print_ in zip(fresh.items(), prints, strict=True):
            labels = twins[print_]
            # One that disagrees stands alone, or "urgent" could hide behind "not urgent".
            disagrees = record.label and any(labels) and record.label not in labels
            use = source if self.upload.is_source else copy if labels and not disagrees else train
            if is_ours and use == train and record.meta.get("split") in ASKED:
                use = record.meta["split"]
            labels.add(record.label)
            self.added[use] += 1
            meta = _to_json(record.meta) if record.meta else "{}"
            place = (self.project.pk, self.upload.pk, record.id or "")
            found_by = "" if use == source else self._search_key(record)
            rows.append(
                (*place, record.text, meta, key, print_, use, record.label, False, found_by)
            )
        return rows

    def _search_key(self, record: Record) -> str:
        columns = self.columns
        cells = [(columns.setdefault(name, len(columns)), v) for name, v in record.meta.items()]
        return search_key_of(record.text, record.id or "", cells)

    def _annotate(self, labels: dict[int, str]) -> None:
        """Record the file's labels, on new rows and on old ones whose label it changes."""
        now = sql.stored(timezone.now())
        upload_id, action = self.upload.pk, Action.LABEL.value
        found = find_items(
            self.project, "id, row_key, label, is_informants_label", "row_key", labels
        )
        rows = [
            (item_id, upload_id, f"upload-{upload_id}", action, labels[key], now)
            for item_id, key, label, is_informants in found
            if item_id > self.project.last_item_id or (label != labels[key] and not is_informants)
        ]
        sql.insert(Annotation, _ANNOTATION_FIELDS, rows)
        self.labels += len(rows)

    def _finish(self) -> None:
        project, upload = self.project, self.upload
        project.lock()
        complete_import(upload, self.added, self._summary())
        project.columns = list(self.columns)
        project.save(update_fields=["columns"])
        if self.labels:
            relabelled = project.items.filter(annotations__upload=upload)
            labelled_copies = self.items.filter(annotations__upload=upload, use=Use.COPY)
            originals = self.items.filter(
                use__in=ASKED, label="", fingerprint__in=labelled_copies.values("fingerprint")
            )
            label_from_files(relabelled)
            label_from_files(originals)
            self._free_dissenters(labelled_copies)

    def _free_dissenters(self, copies: QuerySet[Item]) -> None:
        """An old copy that this file labels unlike its original must now stand alone."""
        originals = self.items.filter(use__in=ASKED, fingerprint=OuterRef("fingerprint"))
        speaks_for_it = Q(label=OuterRef("label")) | Q(is_informants_label=True)
        dissenters = copies.exclude(Exists(originals.filter(speaks_for_it)))
        rows = dissenters.values_list(
            "fingerprint", "label", "pk", Subquery(originals.values("use")[:1])
        )
        freed = {(print_, label): (pk, use) for print_, label, pk, use in rows}
        for pk, use in freed.values():
            self.items.filter(pk=pk).update(use=use)
        Project.objects.filter(pk=self.project.pk).update(
            item_count=F("item_count") + len(freed),
            copy_count=F("copy_count") - len(freed),
            upheavals=F("upheavals") + len(freed),
        )

    def _summary(self) -> str:
        added = sum(self.added[use] for use in Use.values)
        counts = [
            (self.added[Use.COPY], "Copies among them, asked about once"),
            (self.labels, "Labels"),
            (self.rows - added, "Already in the project, whose other columns stay as they were"),
            (self.unmatched, "Ids that no message has"),
            (self.added["unlabelled source"], "Left out for having no label"),
        ]
        details = [f"{what}: {count:,}." for count, what in counts if count]
        return " ".join(
            [f"Added {added:,} message{pluralize(added)}.", *details, *self.reader.notes()]
        )
