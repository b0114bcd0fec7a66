"""The items that reviewers should look at, the gravest first."""

from typing import Any

from django.db.models import Case, Count, Max, Min, QuerySet, When

from webapp.annotation.models import Purpose, Reason, Vote
from webapp.projects.models import Project
from webapp.treebank.joining import not_joined_away


def counts(project: Project) -> dict[str, int]:
    return dict(project.concerns.values_list("reason").annotate(Count("pk")))


def waiting(project: Project, reason: str = "") -> QuerySet[Any, int]:
    """Return item ids. People's concerns come before the model's, and the oldest first."""
    concerns = project.concerns.filter(reason=reason) if reason else project.concerns.all()
    rank = Case(
        When(is_grave=True, reason=Reason.DISAGREEMENT, then=0),
        When(is_grave=True, then=1),
        When(reason=Reason.MODEL, then=3),
        default=2,
    )
    ranked = concerns.values("item").annotate(rank=Min(rank), first=Min("pk"))
    return ranked.order_by("rank", "first").values_list("item", flat=True)


def labelled(project: Project, member_id: int | None = None) -> QuerySet[Any, int]:
    """Return the ids of what people have labelled, or one person has, the latest first."""
    votes = Vote.objects.filter(member__project=project).exclude(purpose=Purpose.PRACTICE)
    votes = votes.filter(not_joined_away(project, "item__label"))
    votes = votes.filter(member=member_id) if member_id else votes
    latest = votes.values("item").annotate(latest=Max("pk")).order_by("-latest")
    return latest.values_list("item", flat=True)
