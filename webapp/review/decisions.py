"""What a reviewer does to an item. Each act is a new annotation, and a repeat counts once."""

from django.db import transaction

from webapp.annotation.models import Action, Reason
from webapp.annotation.remarks import annotate
from webapp.annotation.votes import decided
from webapp.jobs.live import publish
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.learning.sampling import note_picked
from webapp.projects.models import Item, Membership
from webapp.review.kinds import rules_of
from webapp.treebank.models import Revision, Tree
from webapp.treebank.storing import could_stand_for, put_in_force
from webapp.triage import reopening


@transaction.atomic
def decide_label(member: Membership, item: Item, token: str, label: str, note: str) -> None:
    member.project.lock()
    note_picked(member.project, [item.pk])
    if annotate(member, item.pk, token, Action.DECIDE, label, note=note):
        if label in member.project.alarming:
            reopening.after_a_call(item.pk)
        _conclude(member, item, Kind.FIT)


@transaction.atomic
def decide_tree(member: Membership, item: Item, token: str, text: str, note: str) -> bool:
    """Return False for a version that is unfinished, or whose words are no longer the item's."""
    member.project.lock()
    tree = Tree.objects.get(pk=item.pk)
    if not could_stand_for(tree, text):
        return False
    if added := annotate(member, item.pk, token, Action.DECIDE, note=note):
        put_in_force(tree, Revision.objects.create(annotation_id=added, conllu=text))
        _conclude(member, item, Kind.PARSE)
    return True


@transaction.atomic
def dismiss(member: Membership, item: Item, token: str, note: str) -> None:
    """Close an item's flags, notes and the model's doubt. A disagreement needs a decision."""
    member.project.lock()
    if annotate(member, item.pk, token, Action.DISMISS, note=note):
        item.concerns.exclude(reason=Reason.DISAGREEMENT).delete()
        rules_of(member.project).settle(member.project, [item.pk])


def _conclude(member: Membership, item: Item, training: Kind) -> None:
    decided(member.project, item.pk)
    rules_of(member.project).settle(member.project, [item.pk])
    request_job(member.project_id, training)
    publish(member.project_id)
