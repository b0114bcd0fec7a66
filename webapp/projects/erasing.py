"""Erasing a message or a project for good, with everything that was made from it."""

import sqlite3
from contextlib import closing

import numpy as np
from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, Min, QuerySet

from ml_core.errors import InputError
from webapp.config import data_folder, scratch, storage
from webapp.datasets import versions
from webapp.datasets.models import Dataset
from webapp.jobs import checkpoints
from webapp.jobs.attempts import Attempt
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.learning.models import home_of
from webapp.learning.versions import withdraw
from webapp.methods import runs
from webapp.projects.lifecycle import request_learning
from webapp.projects.models import ASKED, Admission, Item, Project, Use
from webapp.treebank.models import ParserState

_ITEMS_AT_A_TIME = 1000


def datasets_with(item: Item) -> QuerySet[Dataset]:
    """Return the versions that may hold a message or its copies, the unfinished ones too."""
    first = item.twins.aggregate(first=Min("pk", default=item.pk))["first"]
    return Dataset.objects.filter(project=item.project_id).exclude(last_item_id__lt=first)


def erase_message(project: Project, item: Item) -> bool:
    """Its copies go too. Return False while a file waits to be imported, since it may hold one."""
    with transaction.atomic():
        project.lock()
        if project.uploads.filter(imported_at=None).exists():
            return False
        twins = item.twins
        if not (uses := list(twins.values_list("use", flat=True))):
            return True  # by a second click
        versions.delete(datasets_with(item))
        withdraw(project, twins.aggregate(first=Min("upload__imported_at"))["first"])
        _drop_vectors(project, list(twins.values_list("pk", flat=True)))
        # Work in progress would write about it. Its worker finds that it has been given up.
        kinds = [Kind.ENCODE, Kind.SCORE, Kind.TRY, Kind.FIT, Kind.RECOUNT]
        project.jobs.filter(kind__in=kinds).delete()
        project.trials.all().delete()
        runs.delete(runs.with_texts(project))
        twins.delete()
        Project.objects.filter(pk=project.pk).update(
            upheavals=F("upheavals") + 1,
            item_count=F("item_count") - sum(use in ASKED for use in uses),
            copy_count=F("copy_count") - uses.count(Use.COPY),
            source_count=F("source_count") - uses.count(Use.SOURCE),
        )
        request_learning(project)
        request_job(project.pk, Kind.RECOUNT)  # it may have been a check
        request_job(project.pk, Kind.ERASE)
    return True


def _drop_vectors(project: Project, item_ids: list[int]) -> None:
    for block in project.vector_blocks.only("project", "item_ids"):
        if not (is_kept := ~np.isin(block.ids, item_ids)).all():
            block.fill(block.ids[is_kept], block.rows[is_kept])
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
    """After a message alone, only its traces are left to remove."""
    project = attempt.job.project
    if project.is_erased:
        _remove(project, attempt)
    scratch.clear_abandoned()
    checkpoints.clear_finished()
    data_folder.drop_copies_from_before_upgrades(settings.DATA_DIR)
    _empty_the_log()


def _remove(project: Project, attempt: Attempt) -> None:
    for upload in project.uploads.exclude(file=""):
        upload.file.delete(save=False)
    for state in ParserState.objects.filter(project=project).exclude(weights=""):
        state.weights.delete(save=False)
    for folder in project.tunings.exclude(folder="").values_list("folder", flat=True):
        storage.delete_folder(folder)
    runs.delete(project.runs.all())
    storage.delete_folder(home_of(project.pk))
    for rows in Item.objects.filter(project=project), project.vector_blocks.all():
        while batch := list(rows.values_list("pk", flat=True)[:_ITEMS_AT_A_TIME]):
            with attempt.saving():
                rows.filter(pk__in=batch).only("pk").delete()
    project.delete()  # and this job's row with it


def _empty_the_log() -> None:
    """SQLite overwrites what it deletes, but its write-ahead log still holds the older pages."""
    if connection.vendor != "sqlite":
        return
    # Writers wait while this does, so it has a connection of its own that soon gives up.
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=2)) as database:
        is_busy, *_ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise InputError(
            "Another program is reading the database, so its log still holds the text."
        )
