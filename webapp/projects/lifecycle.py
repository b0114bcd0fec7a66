"""Making and changing projects, and starting their imports."""

from dataclasses import asdict
from importlib.resources import files

from django.conf import settings
from django.core.files.base import ContentFile, File
from django.db import transaction

from ml_core.catalog.encoders import NO_ENCODER
from ml_core.data.readers import RecordReader
from ml_core.data.tables import ReadOptions
from webapp.accounts.models import User
from webapp.jobs.models import Kind, State
from webapp.jobs.requests import request_job
from webapp.projects.models import Project, Role, Upload


@transaction.atomic
def create_project(project: Project, lead: User) -> Project:
    project.encoder = project.encoder or settings.ENCODERS[0]
    project.save()
    project.memberships.create(user=lead, role=Role.LEAD)
    return project


@transaction.atomic
def create_sample_project(lead: User) -> Project:
    project = create_project(
        Project(name="Sample: a flood in eight languages", is_sample=True), lead
    )
    content = (files("webapp.projects") / "sample.tsv").read_bytes()
    start_import(receive(project, ContentFile(content, "sample.tsv")), ReadOptions(), {})
    return project


@transaction.atomic
def save_settings(project: Project, fields: list[str]) -> None:
    project.save(update_fields=fields)  # an import may be writing the others
    project.jobs.filter(kind=Kind.ENCODE, state=State.FAILED).delete()
    if project.last_item_id:
        request_learning(project)


def request_learning(project: Project) -> None:
    if project.encoder != NO_ENCODER:
        request_job(project.pk, Kind.ENCODE)
    request_job(project.pk, Kind.FIT)


def receive(project: Project, file: File, is_source: bool = False) -> Upload:
    return project.uploads.create(name=file.name or "", file=file, is_source=is_source)


def reader_for(upload: Upload, options: ReadOptions) -> RecordReader:
    return RecordReader(upload.file.path, options, name=upload.name)


@transaction.atomic
def start_import(upload: Upload, options: ReadOptions, label_map: dict[str, str]) -> None:
    upload.options, upload.label_map = asdict(options), label_map
    upload.save(update_fields=["options", "label_map"])
    request_job(upload.project_id, Kind.IMPORT, upload.pk)


@transaction.atomic
def discard(upload: Upload) -> bool:
    """Forget a file that was never imported. Return False if a worker is on it."""
    jobs = upload.project.jobs.filter(kind=Kind.IMPORT, subject=upload.pk)
    jobs.exclude(state=State.RUNNING).delete()
    if jobs.exists():
        return False
    undo_unfinished(upload)
    upload.delete()
    transaction.on_commit(lambda: upload.file.delete(save=False))
    return True


def undo_unfinished(upload: Upload) -> None:
    """Remove what an unfinished import wrote, a little at a time so that labelling goes on."""
    for rows in upload.annotations.all(), upload.items.all():
        unfinished = rows.filter(upload__imported_at=None)
        while batch := list(unfinished.values_list("pk", flat=True)[:2000]):
            unfinished.filter(pk__in=batch).only("pk").delete()
