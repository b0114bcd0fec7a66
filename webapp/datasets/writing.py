"""The export job: a dataset's files and its card, as an artifact in a zip file."""

import json
import shutil
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from django.core.files import File

from ml_core import artifacts
from ml_core.data.records import Record
from ml_core.data.trees import conllu
from ml_core.data.writers import write_records
from ml_core.errors import InputError
from webapp.config.scratch import scratch_folder
from webapp.datasets.anonymity import anonymous_trees
from webapp.datasets.cards import HUGGING_FACE_SPLITS, Counts, card_of
from webapp.datasets.forms import DatasetForm
from webapp.datasets.models import Content, Dataset, Format
from webapp.datasets.rows import Rows
from webapp.jobs.attempts import Attempt
from webapp.projects.models import ASKED
from webapp.review.exporting import votes_conllu
from webapp.treebank.exporting import finished

_ROWS_BETWEEN_REPORTS = 5000


def run_export(attempt: Attempt) -> None:
    dataset = Dataset.objects.select_related("project").get(pk=attempt.job.subject)
    if dataset.file:
        return
    options = {name: getattr(dataset, name) for name in DatasetForm.Meta.fields}
    manifest = artifacts.Manifest(method="export", settings=options)
    with scratch_folder() as scratch:
        with artifacts.writing(scratch / "dataset", manifest) as folder:
            if dataset.project.is_treebank:
                counts = _write_trees(dataset, folder)
            else:
                counts = _write_messages(dataset, folder, scratch / "rows", attempt)
            if not counts:
                raise InputError("there is nothing to put in it yet.")
            (folder / "README.md").write_text(card_of(dataset, counts), "utf-8")
        written = artifacts.read_manifest(scratch / "dataset").files
        archive = shutil.make_archive(f"{scratch}/packed", "zip", scratch / "dataset")
        with Path(archive).open("rb") as packed:
            dataset.file.save(f"{uuid.uuid4().hex}.zip", File(packed), save=False)
    dataset.checksums, dataset.row_count = written, counts.total()
    dataset.last_item_id = dataset.project.last_item_id
    try:
        with attempt.saving():
            dataset.save(update_fields=["file", "checksums", "row_count", "last_item_id"])
    except Exception:  # it was deleted meanwhile, perhaps for a message in it that was erased
        dataset.file.delete(save=False)
        raise


def _write_messages(dataset: Dataset, folder: Path, spool: Path, attempt: Attempt) -> Counts:
    """Read the database once, so that the files and the card agree while labelling goes on."""
    rows, counts = Rows(dataset), Counts()
    with spool.open("w", encoding="utf-8") as stream:
        for number, record in enumerate(rows, start=1):
            counts[record.meta["split"], record.label or ""] += 1
            stream.write(json.dumps([record.text, record.id, record.label, record.meta]) + "\n")
            if number % _ROWS_BETWEEN_REPORTS == 0:
                attempt.report(f"{number:,} rows", 0, 1)

    def spooled(splits: Iterable[str]) -> Iterator[Record]:
        with spool.open(encoding="utf-8") as stream:
            records = (Record(*json.loads(line)) for line in stream)
            yield from (record for record in records if record.meta["split"] in splits)

    if dataset.format == Format.HUGGING_FACE:
        for split in {split for split, _ in counts}:
            path = folder / f"data/{HUGGING_FACE_SPLITS[split]}.parquet"
            write_records(spooled([split]), path, rows.columns)
    else:
        write_records(spooled(ASKED), folder / f"data.{dataset.format}", rows.columns)
    return counts


def _write_trees(dataset: Dataset, folder: Path) -> Counts:
    project, counts = dataset.project, Counts()
    if dataset.content == Content.VOTES:
        files = {"votes": votes_conllu(project)}
    else:
        files = {split.value: finished(project, split) for split in ASKED}
    for name, chunks in files.items():
        for sentences in map(conllu.loads, chunks):
            counts[name, ""] += len(sentences)
            with (folder / f"{name}.conllu").open("a", encoding="utf-8", newline="") as stream:
                shown = anonymous_trees(sentences) if dataset.is_for_publishing else sentences
                stream.write(conllu.dumps(shown))
    return counts
