"""The fit job: one turn of the fast loop, written down for the pages to read."""

from dataclasses import asdict
from itertools import islice

import numpy as np
from django.db.models import Max
from django.utils import timezone

from ml_core.active.loop import Labels, Round
from ml_core.active.mistakes import likely_mistakes
from ml_core.classify.decisions import outcomes_of, priority
from webapp.annotation.leases import replace_queue
from webapp.annotation.models import Lease
from webapp.annotation.votes import replace_doubts
from webapp.jobs.attempts import Attempt
from webapp.learning.curve import MIN_TEST_ITEMS, CurvePoint
from webapp.learning.models import ModelVersion
from webapp.projects.models import ASKED, Project, Use
from webapp.review import weighing
from workers.pool import Pool, pool_of

QUEUE_LENGTH = 50
RANKING_LENGTH = 200
_VERSIONS_KEPT = 10


def run_fit(attempt: Attempt) -> None:
    project = attempt.job.project
    if not project.item_count:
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
    queue = pool.loop.choose(latest, project.strategy, QUEUE_LENGTH, pending)
    version = ModelVersion(
        project=project,
        label_count=len(latest.labels) if latest.fit else 0,
        basis=pool.basis,
        ranking=_ranking(pool, latest, labels),
        confirmed=_confirmed(pool, labels, weighing.alarms(project)),
    )
    version.test_count, version.curve = _test(project, pool, latest)
    doubts = _doubts(pool, latest)
    with attempt.saving():
        replace_queue(project, pool.asked.ids[queue].tolist())
        replace_doubts(project, doubts)
        version.number = project.versions.aggregate(last=Max("number", default=0))["last"] + 1
        version.save()
        project.versions.filter(number__lte=version.number - _VERSIONS_KEPT).delete()


def labels_of(project: Project, pool: Pool) -> Labels:
    """Return every label, the oldest first."""
    labelled = project.items.filter(use__in=ASKED, label__gt="")
    rows = labelled.annotate(given=Max("annotations", default=0)).values_list(
        "given", "pk", "label", "upload", "is_informants_label"
    )
    return pool.asked.labels(
        project.label_set,
        [
            (pk, label, None if is_informants else upload)
            for _, pk, label, upload, is_informants in sorted(rows)
        ],
    )


def _ranking(pool: Pool, latest: Round, labels: Labels) -> list[tuple[int, float]]:
    """Return the model's first choices among the messages that no person has judged."""
    if not latest.fit:
        return []
    order = (-priority(pool.loop.label_set, latest.probabilities)).argsort(kind="stable")
    unjudged = (row for row in order if row not in labels)
    return [
        (int(pool.asked.ids[row]), float(latest.outcomes[row, -1]))
        for row in islice(unjudged, RANKING_LENGTH)
    ]


def _confirmed(pool: Pool, labels: Labels, alarms: dict[int, str]) -> list[int]:
    """Return what people have called urgent: the highest level first, and in it the latest."""
    label_set = pool.loop.label_set
    highest = pool.asked.labels(label_set, [(pk, label, None) for pk, label in alarms.items()])
    labels = {row: highest.get(row, span) for row, span in labels.items()}
    priorities = priority(label_set, np.eye(len(label_set.names)))
    said = {row: priorities[span.start] for row, span in labels.items() if priorities[span.start]}
    order = sorted(said, key=said.__getitem__)[::-1]
    return pool.asked.ids[order[:RANKING_LENGTH]].tolist()


def _doubts(pool: Pool, latest: Round) -> dict[int, bool]:
    """Held-out labels are never doubted: correcting them to suit the model would flatter it."""
    is_urgency = pool.loop.label_set.is_urgency
    mistakes = likely_mistakes(pool.loop.label_set, latest).items()
    return {int(pool.asked.ids[row]): is_urgency and bool(outcome) for row, outcome in mistakes}


def _test(project: Project, pool: Pool, latest: Round) -> tuple[int, list[dict[str, float]]]:
    """Return the number of test items, and the learning curve if they can support one."""
    tests = dict(project.items.filter(use=Use.TEST, label__gt="").values_list("pk", "label"))
    labels = list(tests.values())
    if len(tests) < MIN_TEST_ITEMS or len(set(outcomes_of(project.label_set, labels))) < 2:
        return len(tests), []
    points = pool.curve.points(latest, pool.asked.rows(tests), labels)
    return len(tests), [
        asdict(CurvePoint(size, score.value, score.low, score.high))
        for size, score in points.items()
    ]
