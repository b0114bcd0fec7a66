"""Asking for a version, and deleting one."""

from functools import partial

from django.db import transaction
from django.db.models import QuerySet

from webapp.datasets.models import Dataset
from webapp.jobs.models import Job, Kind
from webapp.jobs.requests import request_job

MAX_VERSIONS = 50


@transaction.atomic
def freeze(dataset: Dataset) -> bool:
    """Return False if the project has too many."""
    project = dataset.project
    project.lock()
    if project.datasets.count() >= MAX_VERSIONS:
        return False
    dataset.number = project.take_number("datasets_made")
    dataset.save()
    request_job(project.pk, Kind.EXPORT, dataset.pk)
    return True


@transaction.atomic
def delete(datasets: QuerySet[Dataset]) -> None:
    """A worker that is writing one finds out when it comes to save it."""
    for dataset in datasets:
        Job.objects.filter(
            project=dataset.project_id, kind=Kind.EXPORT, subject=dataset.pk
        ).delete()
        transaction.on_commit(partial(dataset.file.delete, save=False))
        dataset.delete()
