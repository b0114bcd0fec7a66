"""The fit job: one turn of the fast loop, written down for the pages to read."""

from dataclasses import asdict

from django.db.models import BigIntegerField, Case, OuterRef, Subquery, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from ml_core.active.learning_curve import Curve
from ml_core.active.loop import Labels, Round
from ml_core.active.mistakes import likely_mistakes
from ml_core.classify.decisions import outcomes_of
from webapp.annotation.leases import replace_queue
from webapp.annotation.models import Annotation, Lease
from webapp.annotation.votes import replace_doubts
from webapp.jobs.attempts import Attempt
from webapp.learning import guesses
from webapp.learning.curve import MIN_TEST_ITEMS, CurvePoint
from webapp.learning.models import ModelState, ModelVersion
from webapp.learning.sampling import held_out_labels
from webapp.learning.versions import add, drop_unused_files, prune, suits
from webapp.projects.models import ASKED, Project
from webapp.review import weighing
from webapp.triage.desk import ask_about_the_top
from workers import versions
from workers.pool import Pool, pool_of

_SHORTEST_QUEUE, _LONGEST_QUEUE = 50, 300
_HELD_FOR_EACH_QUEUED = 16  # a crowd would use up a short queue before the next refit


def run_fit(attempt: Attempt) -> None:
    project = attempt.job.project
    last_guesses = guesses.state_of(project).guesses
    if not project.item_count:
        with attempt.saving():  # its last message may have been erased
            project.lock()
            prune(project, _pinned(project))
        drop_unused_files(project, last_guesses)
        return
    if changes := weighing.weigh(project):
        with attempt.saving():
            project.lock()
            weighing.apply(changes)
    pool = pool_of(project)
    labels = labels_of(project, pool)
    latest = pool.loop.refit(labels)
    leases = Lease.objects.filter(project=project, expires_at__gt=timezone.now())
    pending = pool.asked.rows(
        leases.filter(item__lte=project.last_item_id).values_list("item", flat=True)
    )
    length = min(max(len(pending) // _HELD_FOR_EACH_QUEUED, _SHORTEST_QUEUE), _LONGEST_QUEUE)
    queue = pool.loop.choose(latest, project.strategy, length, pending)
    doubts, curve = _doubts(pool, latest), _curve(project, pool, latest)
    trained, pinned = versions.version_of(project, pool, latest), _pinned(project)
    active, head, file = pinned or trained, {}, ""
    if active:
        outcomes = versions.outcomes_by(pinned, pool) if pinned else latest.outcomes
        active.held_out = versions.held_out_answers(active, pool, outcomes)
        head = versions.head_of(project, pool, labels, outcomes)
        file = guesses.store(project, guesses.packed(pool.asked.ids, active.outcomes, outcomes))
    with attempt.saving():
        replace_queue(project, pool.asked.ids[queue].tolist())
        replace_doubts(project, doubts)
        if trained and not trained.pk:
            add(trained)
        if _pinned(project) == pinned:  # or else the lead has just chosen, and a refit waits
            _put_in_use(project, active, file, curve, is_pinned=bool(pinned))
            versions.replace_head(project, pool, head, active.encoder if active else "")
        prune(project, guesses.state_of(project).active)
        ask_about_the_top(project)
    drop_unused_files(project, last_guesses)


def _pinned(project: Project) -> ModelVersion | None:
    state = guesses.state_of(project)
    return (
        state.active if state.is_pinned and state.active and suits(state.active, project) else None
    )


def _put_in_use(
    project: Project, version: ModelVersion | None, file: str, curve: Curve, is_pinned: bool
) -> None:
    points = [CurvePoint(size, s.value, s.low, s.high) for size, s in curve.points.items()]
    state = {
        "active": version,
        "is_pinned": is_pinned,
        "guesses": file,
        "curve": list(map(asdict, points)),
        "gain": asdict(curve.gain) if curve.gain else None,
    }
    first = {**state, "scored_to": project.last_item_id}
    ModelState.objects.update_or_create(state, first, project=project)
    if version:
        version.save(update_fields=["held_out"])


def labels_of(project: Project, pool: Pool) -> Labels:
    """Return every label, the oldest first."""
    labelled = project.items.filter(use__in=ASKED, label__gt="")
    latest = Annotation.objects.filter(item=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    given = Coalesce(Subquery(latest), 0, output_field=BigIntegerField())
    # Informants' labels are one dataset, and so is what programs post a row at a time.
    dataset = Case(
        When(is_informants_label=True, then=-1),
        When(upload__is_posted=True, then=0),
        default="upload",
        output_field=BigIntegerField(),
    )
    rows = sorted(labelled.values_list(given, "pk", "label", dataset))
    return pool.asked.labels(project.label_set, [row[1:] for row in rows])


def _doubts(pool: Pool, latest: Round) -> dict[int, bool]:
    """Held-out labels are never doubted: correcting them to suit the model would flatter it."""
    is_urgency = pool.loop.label_set.is_urgency
    mistakes = likely_mistakes(pool.loop.label_set, latest).items()
    return {int(pool.asked.ids[row]): is_urgency and bool(outcome) for row, outcome in mistakes}


def _curve(project: Project, pool: Pool, latest: Round) -> Curve:
    tests = held_out_labels(project)
    labels = list(tests.values())
    if len(tests) < MIN_TEST_ITEMS or len(set(outcomes_of(project.label_set, labels))) < 2:
        return Curve({}, None)
    return pool.curve.trace(latest, pool.asked.rows(tests), labels)
