"""The recount job: settling items afresh, after a change in whose votes count or how many."""

from itertools import islice

from webapp.annotation.checks import mark
from webapp.annotation.models import Annotation
from webapp.jobs.attempts import Attempt
from webapp.projects.lifecycle import request_learning
from webapp.projects.models import Project
from webapp.review.kinds import rules_of

_ITEMS_AT_A_TIME = 200


def run_recount(attempt: Attempt) -> None:
    """The job's subject is the member whose standing has changed, or 0 for everyone."""
    project = attempt.job.project
    rules, members = rules_of(project), project.memberships.all()
    if attempt.job.subject:
        members = members.filter(pk=attempt.job.subject)
    for member in members:
        with attempt.saving():
            project.lock()
            mark(member, rules.grades)
    touched = Annotation.objects.filter(author__in=members.values("user"), item__project=project)
    ids = iter(sorted(set(touched.values_list("item", flat=True))))
    while batch := list(islice(ids, _ITEMS_AT_A_TIME)):
        with attempt.saving():
            project.lock()
            rules.settle(Project.objects.get(pk=project.pk), batch)
    if project.last_item_id:
        request_learning(project)
