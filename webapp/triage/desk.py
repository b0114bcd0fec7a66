"""What a lead does about a message. Doing any of it twice changes nothing more."""

from django.db import transaction
from django.utils import timezone

from webapp.jobs.live import publish
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.learning.sampling import note_picked
from webapp.projects.models import Item, Membership, Project
from webapp.review.weighing import alarms
from webapp.triage import lists
from webapp.triage.models import Confirmation, Handling

MOST_CONFIRMED = 50


@transaction.atomic
def set_handled(member: Membership, item: Item, is_handled: bool) -> None:
    project = member.project
    project.lock()
    if is_handled:
        Handling.objects.filter(item=item).exclude(reopened_at=None).delete()
        was_called = alarms(project, [item.pk]).get(item.pk, item.label) in project.alarming
        defaults = {"project": project, "author_id": member.user_id, "was_called": was_called}
        Handling.objects.get_or_create(defaults, item=item)
        Confirmation.objects.filter(item=item, is_open=True).delete()
    else:
        Handling.objects.filter(item=item).delete()
    request_job(project.pk, Kind.FIT)  # which tops up the model's list
    publish(project.pk)


@transaction.atomic
def ask_to_confirm(project: Project, item: Item) -> None:
    """Asking again reaches those who have declined, too."""
    project.lock()
    earlier = Confirmation.objects.filter(item=item)
    if not earlier.filter(is_open=True, declined_by=None).update(is_automatic=False):
        earlier.delete()
        project.confirmations.create(item=item)
        note_picked(project, [item.pk])
    publish(project.pk)


@transaction.atomic
def save_alerts(project: Project) -> None:
    project.save(update_fields=["alert_percent", "confirms_top"])
    project.lock()
    _follow_the_top(project)
    publish(project.pk)


def ask_about_the_top(project: Project) -> None:
    """Keep the project's own requests on the top of both lists. Call it in a transaction."""
    # Read again, since a job's copy may be older than the setting.
    if asking := Project.objects.filter(pk=project.pk, confirms_top__gt=0).first():
        _follow_the_top(asking)


def _follow_the_top(project: Project) -> None:
    count, top = project.confirms_top, []
    if count:
        top = [*lists.CalledUrgent(project)[:count], *lists.alerts(project)[:count]]
    waiting = project.confirmations.filter(is_open=True, is_automatic=True)
    fallen = waiting.exclude(item__in=top)
    # While the project asks, whoever holds one may finish it. Once it stops, none is kept.
    (fallen.filter(free_from__lte=timezone.now()) if count else fallen).delete()
    new = set(project.items.filter(pk__in=top, confirmation=None).values_list("pk", flat=True))
    requests = (
        Confirmation(project=project, item_id=pk, is_automatic=True) for pk in top if pk in new
    )
    Confirmation.objects.bulk_create(requests, ignore_conflicts=True)
    note_picked(project, new)
