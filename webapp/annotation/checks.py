"""Marking informants' hidden checks against the pass mark."""

from collections.abc import Callable, Iterable
from statistics import fmean

from django.db.models import QuerySet

from webapp.annotation.models import Purpose, Vote
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import Membership, Project

MIN_CHECKS = 5  # fewer say too little to fail anyone on

Grader = Callable[[Project, QuerySet[Vote]], Iterable[float]]


def mark(member: Membership, grades: Grader) -> None:
    """Score them on today's checks and right answers. Call this with the project locked."""
    answers = member.votes.filter(
        purpose=Purpose.CHECK,
        item__question__purpose=Purpose.CHECK,
    )
    scores = list(grades(member.project, answers))
    score = fmean(scores) if scores else 0.0
    is_failing = (
        len(scores) >= MIN_CHECKS
        and round(100 * score) < member.project.pass_mark
        and not member.may_review
    )
    row = Membership.objects.filter(pk=member.pk)
    if row.exclude(is_failing=is_failing).exists():
        request_job(member.project_id, Kind.RECOUNT, member.pk)
    row.update(check_count=len(scores), check_score=score, is_failing=is_failing)
