"""A project's model versions: which one is in use, and which are kept."""

from collections.abc import Callable, Hashable
from datetime import datetime

from django.core.files.storage import default_storage
from django.db import transaction

from ml_core.catalog.encoders import NO_ENCODER
from webapp.config import storage
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.learning.guesses import state_of
from webapp.learning.models import ModelState, ModelVersion, home_of
from webapp.projects.models import Project

NEWEST, LOOKED_AT, HOURS, DAYS = 10, 10, 6, 7


def suits(version: ModelVersion, project: Project) -> bool:
    """The project holds vectors from its own encoder alone."""
    return version.label_set == project.label_set and version.encoder in (
        NO_ENCODER,
        project.encoder,
    )


def add(version: ModelVersion) -> None:
    """Call this with the project locked."""
    version.number = version.project.take_number("versions_made")
    version.save()


@transaction.atomic
def pin(project: Project, version: ModelVersion | None) -> bool:
    """Use this version whatever the loop learns next or, given None, follow the loop again."""
    project.lock()
    if version and not (
        suits(version, project) and project.versions.filter(pk=version.pk).exists()
    ):
        return False
    chosen = {"is_pinned": True, "active": version} if version else {"is_pinned": False}
    ModelState.objects.update_or_create(project=project, defaults=chosen)
    request_job(project.pk, Kind.FIT)
    return True


def retire_if_unsuited(project: Project) -> None:
    state = state_of(project)
    if state.active and not suits(state.active, project):
        ModelState.objects.filter(project=project).update(active=None, is_pinned=False)
        project.guesses.all().delete()


def withdraw(project: Project, since: datetime) -> None:
    """The loop's versions from then on go at the next refit, unless one is pinned."""
    project.versions.filter(created_at__gte=since, origin="").update(is_withdrawn=True)


def prune(project: Project, active: ModelVersion | None) -> None:
    """Keep the newest, and ever fewer of the older. Call this with the project locked.

    Of each hour, day and doubling of the labels the first is kept, so it stays put for a reader.
    """
    standing = project.versions.filter(is_withdrawn=False).order_by("number")
    rows = standing.values_list("folder", "created_at", "label_count", "looked_at", named=True)

    def firsts(period: Callable[[datetime, int], Hashable]) -> list[str]:
        found: dict[Hashable, str] = {}
        for row in rows:
            found.setdefault(period(row.created_at, row.label_count), row.folder)
        return list(found.values())

    looked_at = sorted((row.looked_at, row.folder) for row in rows if row.looked_at)
    kept = {
        active.folder if active else "",
        *(row.folder for row in list(rows)[-NEWEST:]),
        *(folder for _, folder in looked_at[-LOOKED_AT:]),
        *firsts(lambda time, _: (time.date(), time.hour))[-HOURS:],
        *firsts(lambda time, _: time.date())[-DAYS:],
        *firsts(lambda _, labels: labels.bit_length()),
    }
    project.versions.exclude(folder__in=kept).only("project").delete()


def drop_unused_files(project: Project, last_guesses: str) -> None:
    """Going by the storage also finds what a killed worker left. A page may be reading the last."""
    folders, files = storage.listing(home := home_of(project.pk))
    with transaction.atomic():
        project.lock()  # a run's model has its folder before its row
        kept = set(project.versions.values_list("folder", flat=True))
    for name in set(folders) - kept:
        storage.delete_folder(f"{home}/{name}")
    for name in set(files) - {state_of(project).guesses, last_guesses}:
        default_storage.delete(f"{home}/{name}")


@transaction.atomic
def give_up(version: ModelVersion) -> None:
    """Its files are damaged, so the loop trains another in its place, pinned or not."""
    version.project.lock()
    ModelVersion.objects.filter(pk=version.pk).update(is_withdrawn=True)
    ModelState.objects.filter(active=version).update(is_pinned=False)
    request_job(version.project_id, Kind.FIT)
