"""What a lead does about a message. Doing any of it twice changes nothing more."""

from django.db import transaction
from django.utils import timezone

from webapp.jobs.live import publish
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import Item, Membership, Project
from webapp.triage import lists
from webapp.triage.models import Confirmation, Handling

MOST_CONFIRMED = 50


@transaction.atomic
def set_handled(member: Membership, item: Item, is_handled: bool) -> None:
    project = member.project
    project.lock()
    if is_handled:
        defaults = {"project": project, "author_id": member.user_id}
        Handling.objects.get_or_create(defaults, item=item)
        Confirmation.objects.filter(item=item).update(is_open=False)
    else:
        Handling.objects.filter(item=item).delete()
    request_job(project.pk, Kind.FIT)  # which tops up the model's list
    publish(project.pk)


@transaction.atomic
def ask_to_confirm(project: Project, item: Item) -> None:
    project.lock()
    earlier = Confirmation.objects.filter(item=item)
    if not earlier.filter(is_open=True).update(is_automatic=False):
        was_unread = not item.label or earlier.filter(was_unread=True).exists()
        earlier.delete()
        project.confirmations.create(item=item, was_unread=was_unread)
    publish(project.pk)


@transaction.atomic
def save_alerts(project: Project) -> None:
    project.save(update_fields=["alert_percent", "confirms_top"])
    project.lock()
    ask_about_the_top(project)
    publish(project.pk)


def ask_about_the_top(project: Project) -> None:
    """Keep the project's own requests on the top of both lists. Call it in a transaction."""
    project = Project.objects.get(pk=project.pk)  # a job's copy may be older than the setting
    count, top = project.confirms_top, []
    if count:
        top = [*lists.CalledUrgent(project)[:count], *lists.alerts(project)[:count]]
    waiting = project.confirmations.filter(is_open=True, is_automatic=True)
    # One that was shown to someone stays on record, since their answer may be on its way.
    stale = waiting.exclude(item__in=top).filter(held_until__lte=timezone.now())
    stale.filter(holder=None).delete()
    stale.update(is_open=False)
    labels = dict(project.items.filter(pk__in=top, confirmation=None).values_list("pk", "label"))
    Confirmation.objects.bulk_create(
        (
            Confirmation(project=project, item_id=pk, is_automatic=True, was_unread=not labels[pk])
            for pk in top
            if pk in labels
        ),
        ignore_conflicts=True,
    )
