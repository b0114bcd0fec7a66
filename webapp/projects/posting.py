"""Importing a few records that a program has posted, without waiting for a worker."""

from collections.abc import Sequence

from django.core.files.base import ContentFile
from django.db import transaction

from ml_core.data.records import Record
from ml_core.data.tables import ReadOptions
from ml_core.data.writers import TEXT_WRITERS
from ml_core.errors import InputError
from webapp.jobs import attempts
from webapp.jobs.models import Kind, State
from webapp.projects import lifecycle
from webapp.projects.import_job import run_import
from webapp.projects.models import Project, Upload
from webapp.projects.rows import RowKeys, find_items, identity_of

_NAME = "posted.jsonl"


def post(project: Project, records: list[Record]) -> Upload:
    """Run the usual import job here and now. If a file's import is running, this one waits."""
    for place, record in enumerate(records):
        if record.label and not project.label_spelled(record.label):
            names = ", ".join(project.choices_by_name)
            raise InputError(f'items.{place}: "{record.label}" is not one of {names}.')
    content = "".join(TEXT_WRITERS[".jsonl"](records, [])).encode()
    ids, labels = any(record.id for record in records), any(record.label for record in records)
    with transaction.atomic():
        project.lock()  # so that posts take turns, and none finds another running
        upload = project.uploads.create(
            name=_NAME, file=ContentFile(content, _NAME), is_posted=True
        )
        lifecycle.start_import(upload, ReadOptions("text", "id" * ids, "label" * labels), {})
        job = project.jobs.filter(kind=Kind.IMPORT, subject=upload.pk)
        attempts.run(job.get().pk, "web", run_import)
        if failed := job.filter(state=State.FAILED).first():
            upload.file.delete(save=False)
            raise InputError(failed.cause)
    return upload


def ids_of(project: Project, records: Sequence[Record]) -> list[int | None]:
    """Return each record's item, or None if it has none."""
    keys = RowKeys().of(map(identity_of, records))
    return list(map(dict(find_items(project, "row_key, id", "row_key", keys)).get, keys))
