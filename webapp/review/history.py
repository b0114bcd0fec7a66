"""Everything that anyone has done to an item, in words."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from webapp.annotation.masking import as_seen_by
from webapp.annotation.models import Action, Annotation, Purpose, Reason
from webapp.projects.models import Item, Membership

_EVENTS_SHOWN = 500


@dataclass(frozen=True)
class Event:
    when: datetime
    who: str
    what: str
    note: str
    caveat: str  # why it does not count, if it does not


def history_of(member: Membership, item: Item) -> list[Event]:
    """Return the latest first."""
    votes = {vote.member.user_id: vote for vote in item.votes.select_related("member")}
    annotations = item.annotations.select_related("author", "upload").order_by("-pk")
    undone = set(item.annotations.values_list("undoes", flat=True))
    titles = member.project.titles

    def caveat(annotation: Annotation) -> str:
        vote = votes.get(annotation.author_id or 0)
        if annotation.pk in undone:
            return _("Undone")
        if annotation.action != Action.LABEL or annotation.upload_id:
            return ""
        if not vote:
            return _("Not counted")
        if vote.annotation_id != annotation.pk:
            return _("Replaced")
        if vote.purpose != Purpose.LABEL:
            return _("Practice") if vote.purpose == Purpose.PRACTICE else _("Hidden check")
        return "" if vote.member.is_counted else _("Not counted")

    return [
        Event(
            annotation.created_at,
            str(annotation.author or (annotation.upload and annotation.upload.name)),
            _described(annotation, titles.get(annotation.label, annotation.label)),
            as_seen_by(member, annotation.note),
            caveat(annotation),
        )
        for annotation in annotations.exclude(action=Action.UNDO)[:_EVENTS_SHOWN]
    ]


def _described(annotation: Annotation, title: str) -> str:
    match annotation.action:
        case Action.LABEL:
            return title or _("Finished a tree")
        case Action.DECIDE:
            return _("Decided: %(label)s") % {"label": title} if title else _("Decided the tree")
        case Action.SAVE:
            return _("Saved a version")
        case Action.FLAG:
            return str(Reason(annotation.label).label)
        case Action.NOTE:
            return _("Note")
        case Action.DISMISS:
            return _("Left it as it is")
    return _("Skipped")
