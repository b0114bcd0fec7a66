"""Which messages a lead should see first, as item ids. Handled ones are in neither open list."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from django.db.models import BigIntegerField, Max, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from webapp.annotation.models import Action, Annotation
from webapp.learning.guesses import state_of
from webapp.projects.models import ASKED, Item, Project, Use
from webapp.review.weighing import alarms

MOST_GUESSED = 500


def _closed(project: Project) -> QuerySet[Any, int]:
    return project.handlings.filter(reopened_at=None).values_list("item", flat=True)


class _Call(NamedTuple):
    """These sort as the list does."""

    level: int
    said: int  # less the id of the latest annotation
    item: int  # less its id


class CalledUrgent:
    """What people have called urgent: the highest level first, and in it the latest.

    It is read from the labels themselves, so it never waits for a worker.
    """

    def __init__(self, project: Project) -> None:
        self._levels = project.alarming
        self._disputed = {pk: said for pk, said in alarms(project).items() if said in self._levels}
        labels = Annotation.objects.filter(
            item=OuterRef("pk"), action__in=[Action.LABEL, Action.DECIDE]
        )
        latest = Subquery(labels.order_by("-pk").values("pk")[:1])
        self._open: QuerySet[Any] = (
            project.items.filter(use__in=ASKED)
            .exclude(pk__in=_closed(project))
            .annotate(said=Coalesce(latest, 0, output_field=BigIntegerField()))
        )
        self._agreed = self._open.filter(label__in=self._levels).exclude(pk__in=self._disputed)

    @functools.cached_property
    def _disputes(self) -> list[_Call]:
        rows = self._open.filter(pk__in=self._disputed).values_list("said", "pk")
        return [_Call(self._levels.index(self._disputed[pk]), -said, -pk) for said, pk in rows]

    def __len__(self) -> int:
        return self._agreed.count() + len(self._disputes)

    def __getitem__(self, part: slice) -> list[int]:
        calls: list[_Call] = []
        for level, label in enumerate(self._levels):
            rows = self._agreed.filter(label=label).order_by("-said", "-pk")
            found = rows.values_list("said", "pk")[: part.stop - len(calls)]
            calls += [_Call(level, -said, -pk) for said, pk in found]
        return [-call.item for call in sorted(calls + self._disputes)[part]]

    def latest(self, count: int) -> list[tuple[int, int]]:
        """Return the ids of the last calls and of their items, whatever the level."""
        rows = self._agreed.order_by("-said")
        disputes = [(-call.said, -call.item) for call in self._disputes]
        return sorted([*rows.values_list("said", "pk")[:count], *disputes], reverse=True)[:count]


def guessed(project: Project) -> QuerySet[Any, int]:
    """Return the model's first choices among the messages that no person has judged."""
    unread = project.guesses.filter(item__label="").exclude(item__in=_closed(project))
    return unread.order_by("-chance", "-item").values_list("item", flat=True)


def threshold_of(project: Project) -> float | None:
    """Return None while there is no model."""
    version = state_of(project).active
    return version.alert_threshold(project) if version else None


def alerts(project: Project) -> QuerySet[Any, int]:
    threshold = threshold_of(project)
    return (
        guessed(project).none()
        if threshold is None
        else guessed(project).filter(chance__gte=threshold)
    )


def arrivals(project: Project) -> QuerySet[Item, int]:
    return project.items.exclude(use=Use.SOURCE).order_by("-pk").values_list("pk", flat=True)


def handled(project: Project) -> QuerySet[Any, int]:
    return _closed(project).order_by("-created_at", "-item")


def last_reopened(project: Project) -> int:
    """Return the time in milliseconds, or 0."""
    last = project.handlings.aggregate(last=Max("reopened_at"))["last"]
    return int(1000 * last.timestamp()) if last else 0


# Each can be counted and sliced.
BY_NAME: dict[str, Callable[[Project], Any]] = {
    "people": CalledUrgent,
    "model": guessed,
    "alerts": alerts,
    "handled": handled,
}
