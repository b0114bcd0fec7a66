"""Handing out items, so that no two informants hold the same one."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.utils import timezone

from webapp.annotation import streams
from webapp.annotation.models import QueueEntry
from webapp.config import sql
from webapp.projects.models import Membership, Project

LEASE_TIME = timedelta(minutes=10)
OFFLINE_TIME = timedelta(hours=12)
_GRACE = timedelta(seconds=30)
_OURS = "member_id = %(member)s AND device = %(device)s"
_IS_QUESTION = "EXISTS (SELECT 1 FROM annotation_question WHERE item_id = item.id)"


class Reach(StrEnum):
    """How long a page expects to go without the network."""

    USUAL = "usual"
    SHAKY = "shaky"  # it has just lost it
    OFFLINE = "offline"  # the informant is about to leave it


# Few enough to follow the model's latest choice, and to leave a small pool to other people.
_MOST_OF_THE_POOL = {Reach.USUAL: 1 / 25, Reach.SHAKY: 1 / 10, Reach.OFFLINE: 1 / 3}


@dataclass(frozen=True)
class Sizes:
    least: int
    usual: int
    shaky: int
    offline: int

    def of(self, reach: Reach, project: Project) -> int:
        fair = int(project.item_count * _MOST_OF_THE_POOL[reach])
        return max(self.least, min(getattr(self, reach), fair))


@dataclass(frozen=True)
class Hand:
    """The items that one member holds on one device.

    Use it inside a transaction that has locked the project.
    """

    member: Membership
    device: int
    is_quick: bool = False

    def refill(self, size: int, time: timedelta = LEASE_TIME) -> list[int]:
        """Renew what is held, top it up, and return the ids in the order to ask them."""
        now = timezone.now()
        self._execute(
            "DELETE FROM annotation_lease WHERE project_id = %(project)s AND expires_at < %(now)s",
            now=now,
        )
        rows = sql.select(
            f"""SELECT item.id FROM annotation_lease lease
                JOIN projects_item item ON item.id = lease.item_id
                WHERE {_OURS} AND (item.label = '' OR sharer > 0
                  OR EXISTS (SELECT 1 FROM annotation_secondopinion WHERE item_id = item.id))
                ORDER BY lease.id""",
            **self._values,
        )
        held = [item_id for (item_id,) in rows]
        drawn = (
            streams.draw(self.member, size - len(held), self.is_quick) if size > len(held) else []
        )
        self.hold(drawn, now + time)
        self._execute(
            f"""UPDATE annotation_lease SET expires_at = %(expiry)s
                WHERE {_OURS} AND expires_at < %(expiry)s""",
            expiry=now + time,
        )
        return held + drawn

    def hold(self, item_ids: Sequence[int], expiry: datetime | None = None) -> None:
        """Lease these items, unless they are someone else's."""
        if not item_ids:
            return
        places = ", ".join(map("({0[0]:d}, {0[1]:d})".format, enumerate(item_ids)))
        self._execute(
            f"""WITH drawn (place, id) AS (VALUES {places})
                INSERT INTO annotation_lease
                  (item_id, project_id, member_id, device, expires_at, sharer)
                SELECT id, %(project)s, %(member)s, %(device)s, %(expiry)s,
                  CASE WHEN {_IS_QUESTION} THEN %(member)s ELSE 0 END
                FROM drawn item WHERE true ORDER BY place ON CONFLICT DO NOTHING""",
            expiry=expiry or timezone.now() + LEASE_TIME,
        )

    def release(self, item_id: int) -> None:
        """Whichever device holds it: an answer may arrive after its sign-in has ended."""
        self._execute(
            "DELETE FROM annotation_lease WHERE item_id = %(item)s AND member_id = %(member)s",
            item=item_id,
        )

    def let_lapse(self) -> None:
        """Give things back soon, unless a reloaded page or another tab renews them first.

        What was taken for offline work stays.
        """
        now = timezone.now()
        self._execute(
            f"""UPDATE annotation_lease SET expires_at = %(expiry)s
                WHERE {_OURS} AND expires_at <= %(usual)s""",
            expiry=now + _GRACE,
            usual=now + LEASE_TIME,
        )

    def _execute(self, statement: str, **values: object) -> None:
        sql.execute(statement, **values, **self._values)

    @property
    def _values(self) -> dict[str, int]:
        return {"project": self.member.project_id, "member": self.member.pk, "device": self.device}


def replace_queue(project: Project, ids: Sequence[int], questioned: Container[int] = ()) -> None:
    project.lock()
    project.queue.all().delete()
    rows = ((project.pk, pk, pk in questioned) for pk in ids)
    sql.insert(QueueEntry, ("project_id", "item_id", "has_questions"), rows)
