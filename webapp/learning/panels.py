"""What each part of the live page shows, gathered from precomputed rows."""

from datetime import timedelta
from typing import Any

from django.db.models import Sum
from django.utils import timezone

from ml_core.metrics.classification import Estimate
from webapp.annotation.labels import labelled_count
from webapp.jobs.models import QUEUES, Kind, State
from webapp.jobs.recovery import unserved_queues
from webapp.learning import curve
from webapp.learning.guesses import state_of
from webapp.learning.quality import Tested
from webapp.learning.sampling import held_out_labels
from webapp.projects.held_out import ONE_IN
from webapp.projects.models import Admission, Item, Project, ProjectKind, Use
from webapp.triage import lists
from webapp.triage.rows import rows_of

Context = dict[str, Any]

_NEWS_TIME = timedelta(minutes=2)
_TOP_SHOWN = 8
_CALLED_SHOWN = 3
_NEXT_SHOWN = 3
_UNREADABLE_PERCENT = 5
_NEEDED: dict[str, list[Kind]] = {
    ProjectKind.MESSAGES: [Kind.IMPORT, Kind.ENCODE, Kind.FIT],
    ProjectKind.TREEBANK: [Kind.IMPORT, Kind.PARSE, Kind.TUNE],
}


def _encoder_reach(project: Project) -> tuple[int, float]:
    """Return how many items are encoded, and what percentage of their tokens were unknown."""
    totals = project.vector_blocks.filter(encoder=project.encoder).aggregate(
        items=Sum("count", default=0),
        unknown=Sum("unknown_tokens", default=0),
        seen=Sum("tokens", default=0),
    )
    return totals["items"], 100 * totals["unknown"] / max(1, totals["seen"])


def status(project: Project) -> Context:
    jobs = list(project.jobs.exclude(kind__in=[Kind.TRY, Kind.RUN]).order_by("pk"))
    uploads = project.uploads.in_bulk([job.subject for job in jobs if job.kind == Kind.IMPORT])
    paired = [(job, uploads.get(job.subject)) for job in jobs]
    unserved = unserved_queues()
    encoding = [job for job in jobs if job.kind == Kind.ENCODE and job.state != State.FAILED]
    encoded, unreadable = _encoder_reach(project)
    recent = project.uploads.filter(imported_at__gt=timezone.now() - _NEWS_TIME, is_posted=False)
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
    called, guessed = lists.CalledUrgent(project)[:_TOP_SHOWN], lists.guessed(project)[:_TOP_SHOWN]
    called = called[: max(_CALLED_SHOWN, _TOP_SHOWN - len(guessed))]
    return {
        "rows": rows_of(project, [*called, *guessed][:_TOP_SHOWN]),
        "has_model": bool(state_of(project).active),
        "is_coming": project.jobs.exclude(state=State.FAILED).exists(),
    }


def next_items(project: Project) -> list[Item]:
    queue = project.queue.filter(item__label="").select_related("item").order_by("pk")
    return [entry.item for entry in queue[:_NEXT_SHOWN]]


def model(project: Project) -> Context:
    labels, version = held_out_labels(project), state_of(project).active
    encoded, unreadable = _encoder_reach(project)
    return scores(project, Tested.of(version, labels) if version else None, len(labels)) | {
        "labelled": labelled_count(project),
        "readable_percent": 100 - unreadable if encoded else None,
        "next_items": next_items(project),
    }


def scores(project: Project, tested: Tested | None, test_count: int = 0) -> Context:
    """Return what the overview and a version's page both say of the model."""
    state, count = state_of(project), test_count if tested is None else len(tested)
    points = [curve.CurvePoint(**point) for point in state.curve]
    gain = Estimate(**state.gain) if state.gain else None
    return {
        "state": state,
        "version": None if tested is None else tested.version,
        "tested": tested,
        "points": points,
        "chart": curve.draw(points) if len(points) > 1 else None,
        "verdict": curve.verdict(points, gain=gain) if points else None,
        "test_count": count,
        "min_tests": curve.MIN_TEST_ITEMS,
        "labels_until_score": max(0, curve.MIN_TEST_ITEMS - count) * ONE_IN,
        "is_too_small": project.items.filter(use=Use.TEST).count() < curve.MIN_TEST_ITEMS,
    }
