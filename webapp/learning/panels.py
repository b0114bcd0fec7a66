"""What each part of the live page shows, gathered from precomputed rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Count, Sum
from django.utils import timezone

from webapp.annotation.labels import labelled_count
from webapp.jobs.models import QUEUES, Kind, State
from webapp.jobs.recovery import unserved_queues
from webapp.learning import curve
from webapp.learning.models import ModelVersion
from webapp.projects.choices import Choice
from webapp.projects.held_out import ONE_IN
from webapp.projects.models import Admission, Item, Project, ProjectKind, Use
from webapp.review.weighing import alarms

Context = dict[str, Any]

_NEWS_TIME = timedelta(minutes=2)
_TOP_SHOWN = 8
_CONFIRMED_SHOWN = 3
_NEXT_SHOWN = 3
_UNREADABLE_PERCENT = 5
_NEEDED: dict[str, list[Kind]] = {
    ProjectKind.MESSAGES: [Kind.IMPORT, Kind.ENCODE, Kind.FIT],
    ProjectKind.TREEBANK: [Kind.IMPORT, Kind.PARSE, Kind.TUNE],
}


@dataclass(frozen=True)
class Ranked:
    item: Item
    percent: int | None  # the model's; None when it has no opinion
    label: Choice | None  # a person's
    copies: int
    is_disputed: bool


def _latest(project: Project) -> ModelVersion | None:
    return project.versions.order_by("-number").first()


def _encoder_reach(project: Project) -> tuple[int, float]:
    """Return how many items are encoded, and what percentage of their tokens were unknown."""
    totals = project.vector_blocks.filter(encoder=project.encoder).aggregate(
        items=Sum("count", default=0),
        unknown=Sum("unknown_tokens", default=0),
        seen=Sum("tokens", default=0),
    )
    return totals["items"], 100 * totals["unknown"] / max(1, totals["seen"])


def status(project: Project) -> Context:
    jobs = list(project.jobs.order_by("pk"))
    uploads = project.uploads.in_bulk([job.subject for job in jobs if job.kind == Kind.IMPORT])
    paired = [(job, uploads.get(job.subject)) for job in jobs]
    unserved = unserved_queues()
    encoding = [job for job in jobs if job.kind == Kind.ENCODE and job.state != State.FAILED]
    encoded, unreadable = _encoder_reach(project)
    recent = project.uploads.filter(imported_at__gt=timezone.now() - _NEWS_TIME)
    return {
        "just_imported": recent.order_by("imported_at").last(),
        "stalled": [kind.label for kind in _NEEDED[project.kind] if QUEUES[kind] in unserved],
        "failed": [(job, upload) for job, upload in paired if job.state == State.FAILED],
        "importing": [
            (job, upload) for job, upload in paired if upload and job.state != State.FAILED
        ],
        "is_encoding": bool(encoding) and QUEUES[Kind.ENCODE] not in unserved,
        "download": next((job for job in encoding if job.done < job.total), None),
        "encoded": encoded,
        "to_encode": project.item_count + project.source_count,
        "unreadable_percent": unreadable if unreadable > _UNREADABLE_PERCENT else 0,
    }


def joiners(project: Project) -> Context:
    waiting = project.memberships.filter(admission=Admission.WAITING).select_related("user")
    return {"waiting": waiting.order_by("pk")}


def urgent(project: Project) -> Context:
    """Share the overview's few rows, so that neither people nor the model crowd out the other."""
    version = _latest(project) or ModelVersion()
    confirmed = version.confirmed[: max(_CONFIRMED_SHOWN, _TOP_SHOWN - len(version.ranking))]
    guessed = version.ranking[: _TOP_SHOWN - len(confirmed)]
    return {
        "ranked": _rows(project, dict.fromkeys(confirmed) | dict(guessed)),
        "has_more": len(version.confirmed) + len(version.ranking) > _TOP_SHOWN,
        "is_coming": project.jobs.exclude(state=State.FAILED).exists(),
    }


def full_ranking(project: Project) -> Context:
    version = _latest(project) or ModelVersion()
    return {
        "confirmed": _rows(project, dict.fromkeys(version.confirmed)),
        "guessed": _rows(project, dict(version.ranking)),
    }


def _rows(project: Project, probabilities: Mapping[int, float | None]) -> list[Ranked]:
    items = project.items.in_bulk(probabilities)
    copies = project.items.filter(
        use=Use.COPY, fingerprint__in=[i.fingerprint for i in items.values()]
    )
    copy_counts = dict(copies.values_list("fingerprint").annotate(Count("pk")))
    choices, disputed = project.choices_by_name, alarms(project, list(items))
    return [
        Ranked(
            item,
            # A model is never certain, so it never shows as 0% or 100%.
            None if probability is None else min(99, max(1, round(100 * probability))),
            choices.get(disputed.get(item_id, item.label)),
            copy_counts.get(item.fingerprint, 0),
            item_id in disputed,
        )
        for item_id, probability in probabilities.items()
        if (item := items.get(item_id))
    ]


def next_items(project: Project) -> list[Item]:
    queue = project.queue.filter(item__label="").select_related("item").order_by("pk")
    return [entry.item for entry in queue[:_NEXT_SHOWN]]


def model(project: Project) -> Context:
    version = _latest(project)
    points = [curve.CurvePoint(**point) for point in version.curve] if version else []
    tests = version.test_count if version else 0
    encoded, unreadable = _encoder_reach(project)
    return {
        "version": version,
        "labelled": labelled_count(project),
        "points": points,
        "score": points[-1] if points else None,
        "chart": curve.draw(points) if len(points) > 1 else None,
        "verdict": curve.verdict(points) if points else None,
        "test_count": tests,
        "min_tests": curve.MIN_TEST_ITEMS,
        "labels_until_score": max(0, curve.MIN_TEST_ITEMS - tests) * ONE_IN,
        "is_too_small": project.items.filter(use=Use.TEST).count() < curve.MIN_TEST_ITEMS,
        "readable_percent": 100 - unreadable if encoded else None,
        "next_items": next_items(project),
    }
