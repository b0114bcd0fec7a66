"""Making and changing projects, and starting their imports."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.resources import files

from django.conf import settings
from django.core.files.base import ContentFile, File
from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from ml_core.catalog.encoders import NO_ENCODER
from ml_core.data.readers import RecordReader
from ml_core.data.tables import ReadOptions
from webapp.accounts.models import User
from webapp.config import storage
from webapp.jobs.models import QUEUES, Kind, State
from webapp.jobs.recovery import unserved_queues
from webapp.jobs.requests import request_job
from webapp.learning.guesses import state_of
from webapp.learning.versions import retire_if_unsuited
from webapp.projects.held_out import reserve_for_evaluation
from webapp.projects.models import ASKED, Project, Role, Upload, Use
from webapp.triage import reopening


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
    retire_if_unsuited(project)
    if project.last_item_id:
        request_learning(project)


def request_learning(project: Project, refits: bool = True) -> None:
    if project.is_treebank:
        request_job(project.pk, Kind.PARSE)
        return
    if project.encoder != NO_ENCODER:
        request_job(project.pk, Kind.ENCODE)
    if refits:
        request_job(project.pk, Kind.FIT)


def receive(project: Project, file: File, is_source: bool = False) -> Upload:
    return project.uploads.create(name=file.name or "", file=file, is_source=is_source)


@contextmanager
def reading(upload: Upload, options: ReadOptions) -> Iterator[RecordReader]:
    may_lack_text = not (upload.is_source or upload.project.is_treebank)
    with storage.fetched(upload.file.name) as path:
        yield RecordReader(path, options, upload.name, may_lack_text)


@transaction.atomic
def start_import(
    upload: Upload, options: ReadOptions, label_map: dict[str, str], split: str = ""
) -> None:
    upload.options, upload.label_map, upload.split = asdict(options), label_map, split
    upload.save(update_fields=["options", "label_map", "split"])
    request_job(upload.project_id, Kind.IMPORT, upload.pk)


def complete_import(upload: Upload, added: Counter[str], summary: str) -> None:
    """Make an import's rows count. Call it in a transaction that has locked the project."""
    project = upload.project
    upload.imported_at, upload.summary = timezone.now(), summary
    upload.save(update_fields=["imported_at", "summary", "split"])
    reserve_for_evaluation(project, upload)
    last = upload.items.aggregate(last=Max("pk", default=0))["last"]
    Project.objects.filter(pk=project.pk).update(
        last_item_id=max(last, project.last_item_id),
        item_count=F("item_count") + sum(added[use] for use in ASKED),
        copy_count=F("copy_count") + added[Use.COPY],
        source_count=F("source_count") + added[Use.SOURCE],
    )
    if added[Use.COPY]:
        reopening.after_copies(upload)
    is_scored = bool(added[Use.TRAIN]) and not project.is_treebank
    if is_scored:
        request_job(project.pk, Kind.SCORE)
    # Scoring ends by asking for a refit. One before that would only take its cores.
    request_learning(project, refits=not (is_scored and _scores_at_once(project)))


def _scores_at_once(project: Project) -> bool:
    version = state_of(project).active
    is_warm = version is not None and version.encoder == project.encoder
    return is_warm and QUEUES[Kind.SCORE] not in unserved_queues()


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
