"""Requests to confirm a message, as informants meet them. Call these with the project locked.

A request goes ahead of the queue, to one person at a time. If they leave it, it moves on.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from ml_core.data.text import searchable
from webapp.config import sql
from webapp.projects.models import Membership
from webapp.triage.models import Confirmation, Translation

HELD_FOR = timedelta(minutes=3)
MAX_TRANSLATION, MAX_PLACE = 2000, 300
_LEFT_TO_OTHERS_FOR = timedelta(minutes=1)
_VOTED = "EXISTS (SELECT 1 FROM annotation_vote WHERE item_id = item.id AND member_id = {})"
# What they hold already, then a lead's own requests, and the oldest first. While others are at
# work, the person who labelled a message is not the first to be asked to confirm it.
_NEXT = f"""SELECT asked.id, item.id, item.text, COALESCE(holder_id, 0) = %(member)s AS is_theirs
    FROM triage_confirmation asked JOIN projects_item item ON item.id = asked.item_id
    WHERE asked.project_id = %(project)s AND is_open
      AND (holder_id = %(member)s OR free_from <= %(now)s)
      AND (%(takes_automatic)s OR NOT is_automatic)
      AND NOT EXISTS (SELECT 1 FROM triage_confirmation_declined_by
        WHERE confirmation_id = asked.id AND membership_id = %(member)s)
      AND (holder_id = %(member)s OR free_from <= %(long_ago)s OR NOT {_VOTED.format("%(member)s")}
        OR NOT EXISTS (SELECT 1 FROM annotation_lease other WHERE other.project_id = %(project)s
          AND other.expires_at > %(now)s AND NOT {_VOTED.format("other.member_id")}))
    ORDER BY is_theirs DESC, is_automatic, asked.id LIMIT 1"""


def offer(member: Membership, takes_automatic: bool) -> tuple[int, int, str] | None:
    """Return a request's id, its item's and the text, having set it aside for this member."""
    now = timezone.now()
    values = {"project": member.project_id, "member": member.pk, "now": now}
    rows = sql.select(
        _NEXT, takes_automatic=takes_automatic, long_ago=now - _LEFT_TO_OTHERS_FOR, **values
    )
    for pk, item, text, is_theirs in rows if member.is_counted else ():
        if not is_theirs:
            Confirmation.objects.filter(pk=pk).update(holder=member, free_from=now + HELD_FOR)
        return pk, item, text
    return None


def decline(member: Membership, item: int) -> None:
    requests = Confirmation.objects.filter(item=item, is_open=True)
    for request in requests:
        request.declined_by.add(member)
    requests.filter(holder=member).update(holder=None, free_from=timezone.now())


def keep(item: int, annotation: int, text: str, place: str) -> None:
    Confirmation.objects.filter(item=item).update(is_open=False, holder=None)
    key = f"{searchable(text)}\n{searchable(place)}"
    Translation.objects.create(
        annotation_id=annotation, item_id=item, text=text, place=place, search_key=key
    )


def translations_of(item_ids: Iterable[int]) -> defaultdict[int, list[Translation]]:
    found = defaultdict(list)
    given = Translation.objects.filter(item__in=item_ids).select_related("annotation__author")
    for translation in given.order_by("pk"):
        found[translation.item_id].append(translation)
    return found
