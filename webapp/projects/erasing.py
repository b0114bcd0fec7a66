"""Erasing a message or a project for good, with everything that was made from it."""

import shutil

import numpy as np
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import F, Min, QuerySet

from webapp.datasets import versions
from webapp.datasets.models import Dataset
from webapp.jobs.attempts import Attempt
from webapp.jobs.models import Kind, State
from webapp.jobs.requests import request_job
from webapp.projects.lifecycle import request_learning
from webapp.projects.models import ASKED, Admission, Item, Project, Use
from webapp.treebank.models import ParserState

_ITEMS_AT_A_TIME = 1000


def datasets_with(item: Item) -> QuerySet[Dataset]:
    """Return the versions that may hold a message or its copies, the unfinished ones too."""
    twins = Item.objects.filter(project=item.project_id, fingerprint=item.fingerprint)
    first = twins.aggregate(first=Min("pk", default=item.pk))["first"]
    return Dataset.objects.filter(project=item.project_id).exclude(last_item_id__lt=first)


def erase_message(project: Project, item: Item) -> bool:
    """Its copies go too. Return False during an import, which may be adding one."""
    with transaction.atomic():
        project.lock()
        if project.jobs.filter(kind=Kind.IMPORT).exclude(state=State.FAILED).exists():
            return False
        twins = Item.objects.filter(project=project, fingerprint=item.fingerprint)
        counted = twins.filter(upload__imported_at__isnull=False)
        uses = list(counted.values_list("use", flat=True))
        versions.delete(datasets_with(item))
        transaction.on_commit(lambda: versions.clear_scratch(project.pk))
        _drop_vectors(project, list(twins.values_list("pk", flat=True)))
        # Work in progress would write about it. Its worker finds that it has been given up.
        project.jobs.filter(kind__in=[Kind.ENCODE, Kind.FIT, Kind.RECOUNT]).delete()
        twins.delete()
        Project.objects.filter(pk=project.pk).update(
            erasures=F("erasures") + 1,
            item_count=F("item_count") - sum(use in ASKED for use in uses),
            copy_count=F("copy_count") - uses.count(Use.COPY),
            source_count=F("source_count") - uses.count(Use.SOURCE),
        )
        request_learning(project)
        request_job(project.pk, Kind.RECOUNT)  # it may have been a check
        transaction.on_commit(_empty_the_log)
    return True


def _drop_vectors(project: Project, item_ids: list[int]) -> None:
    for pk, stored in project.vector_blocks.values_list("pk", "item_ids"):
        ids = np.frombuffer(stored, dtype="<i8")
        if not (is_kept := ~np.isin(ids, item_ids)).all():
            block = project.vector_blocks.get(pk=pk)
            rows = np.frombuffer(block.vectors, dtype="<f2").reshape(block.count, -1)
            block.item_ids, block.vectors = ids[is_kept].tobytes(), rows[is_kept].tobytes()
            block.count = int(is_kept.sum())
            if block.count:
                block.save()
            else:
                block.delete()


@transaction.atomic
def erase_project(project: Project) -> None:
    """Shut everyone out at once. A worker then removes the rest, which may take minutes."""
    project.lock()
    project.memberships.update(admission=Admission.REMOVED, removed_at=None)
    project.invitations.all().delete()
    project.jobs.all().delete()
    versions.delete(project.datasets.all())
    Project.objects.filter(pk=project.pk).update(is_erased=True)
    request_job(project.pk, Kind.ERASE)


def resume_erasures() -> None:
    """Nobody is left in such a project to choose Retry."""
    for pk in Project.objects.filter(is_erased=True).values_list("pk", flat=True):
        request_job(pk, Kind.ERASE)


def run_erase(attempt: Attempt) -> None:
    project = attempt.job.project
    versions.clear_scratch(project.pk)
    for upload in project.uploads.exclude(file=""):
        upload.file.delete(save=False)
    for state in ParserState.objects.filter(project=project).exclude(weights=""):
        state.weights.delete(save=False)
    for folder in project.tunings.exclude(folder="").values_list("folder", flat=True):
        shutil.rmtree(default_storage.path(folder), ignore_errors=True)
    for rows in Item.objects.filter(project=project), project.vector_blocks.all():
        while batch := list(rows.values_list("pk", flat=True)[:_ITEMS_AT_A_TIME]):
            with attempt.saving():
                rows.filter(pk__in=batch).only("pk").delete()
    project.delete()  # and this job's row with it
    _empty_the_log()


def _empty_the_log() -> None:
    """SQLite overwrites what it deletes, but its write-ahead log still holds the older pages."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
