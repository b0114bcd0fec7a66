"""Handing out items, so that no two informants hold the same one."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from webapp.annotation.models import QueueEntry
from webapp.config import sql
from webapp.projects.held_out import ONE_IN
from webapp.projects.models import Membership, Project

# Enough to label quickly over a slow network; few enough to follow the model's latest choice.
HAND_SIZE = 8
LEASE_TIME = timedelta(minutes=10)
_GRACE = timedelta(seconds=30)

_OURS = "member_id = %(member)s AND device = %(device)s"
# Unlabelled, in nobody's hands, and not skipped by this informant.
_IS_FREE = """item.label = '' AND item.id <= %(last_item)s
    AND NOT EXISTS (SELECT 1 FROM annotation_lease WHERE item_id = item.id)
    AND NOT EXISTS (
      SELECT 1 FROM annotation_annotation skip
      WHERE skip.item_id = item.id AND skip.author_id = %(user)s
        AND (skip.action = 'skip' OR skip.action = 'pass' AND %(is_quick)s)
        AND NOT EXISTS (SELECT 1 FROM annotation_annotation WHERE undoes_id = skip.id))"""
_QUEUED = f"""SELECT item.id FROM annotation_queueentry entry
    JOIN projects_item item ON item.id = entry.item_id
    WHERE entry.project_id = %(project)s AND (entry.has_questions OR NOT %(is_quick)s)
      AND {_IS_FREE} ORDER BY entry.id LIMIT %(count)s"""
_UNQUEUED = f"""SELECT item.id FROM projects_item item
    WHERE item.project_id = %(project)s AND item.use = 'train' AND {_IS_FREE}
      AND NOT EXISTS (SELECT 1 FROM annotation_queueentry WHERE item_id = item.id)
    ORDER BY item.id LIMIT %(count)s"""
_HELD_OUT = f"""SELECT item.id FROM projects_item item
    WHERE item.project_id = %(project)s AND item.use IN ('dev', 'test') AND {_IS_FREE}
    ORDER BY item.fingerprint LIMIT %(count)s"""


@dataclass(frozen=True)
class Hand:
    """The items that one member holds on one device.

    Use it inside a transaction that has locked the project.
    """

    member: Membership
    device: int
    size: int = HAND_SIZE
    is_quick: bool = False  # take only what the model has questions about

    def refill(self) -> list[int]:
        """Renew what is held, top it up, and return the ids in the order to ask them."""
        now = timezone.now()
        self._execute(
            "DELETE FROM annotation_lease WHERE project_id = %(project)s AND expires_at < %(now)s",
            now=now,
        )
        self._expire_in(LEASE_TIME)
        held = self._ids(
            f"""SELECT item.id FROM annotation_lease lease
                JOIN projects_item item ON item.id = lease.item_id
                WHERE {_OURS} AND item.label = '' ORDER BY lease.id LIMIT %(count)s""",
            self.size,
        )
        drawn = self._draw(self.size - len(held))
        for item_id in drawn:
            self.hold(item_id)
        if drawn:
            self._execute(
                "UPDATE projects_membership SET handed_out = handed_out + %(count)s "
                "WHERE id = %(member)s",
                count=len(drawn),
            )
        return held + drawn

    def hold(self, item_id: int) -> None:
        """Lease an item, unless it is someone else's."""
        self._execute(
            """INSERT INTO annotation_lease (item_id, project_id, member_id, device, expires_at)
               VALUES (%(item)s, %(project)s, %(member)s, %(device)s, %(expiry)s)
               ON CONFLICT DO NOTHING""",
            item=item_id,
            expiry=timezone.now() + LEASE_TIME,
        )

    def release(self, item_id: int) -> None:
        self._execute(
            f"DELETE FROM annotation_lease WHERE item_id = %(item)s AND {_OURS}", item=item_id
        )

    def let_lapse(self) -> None:
        """Give everything back soon, unless a reloaded page or another tab renews it first."""
        self._expire_in(_GRACE)

    def _expire_in(self, time: timedelta) -> None:
        self._execute(
            f"UPDATE annotation_lease SET expires_at = %(expiry)s WHERE {_OURS}",
            expiry=timezone.now() + time,
        )

    def _draw(self, count: int) -> list[int]:
        """Take from the model's queue, with every fifth item from the evaluation stream."""
        chosen = self._ids(_QUEUED, count)
        if self.is_quick:
            return chosen
        chosen += self._ids(_UNQUEUED, count - len(chosen))  # nobody waits for a model
        turns = [(self.member.handed_out + turn + 1) % ONE_IN == 0 for turn in range(count)]
        random = self._ids(_HELD_OUT, max(sum(turns), count - len(chosen)))
        drawn = []
        for is_random in turns:
            if stream := (random or chosen) if is_random else (chosen or random):
                drawn.append(stream.pop(0))
        return drawn

    def _ids(self, query: str, count: int) -> list[int]:
        rows = sql.select(query, count=count, **self._values) if count else []
        return [item_id for (item_id,) in rows]

    def _execute(self, statement: str, **values: object) -> None:
        sql.execute(statement, **values, **self._values)

    @property
    def _values(self) -> dict[str, int]:
        return {
            "project": self.member.project_id,
            "last_item": self.member.project.last_item_id,
            "member": self.member.pk,
            "user": self.member.user_id,
            "device": self.device,
            "is_quick": self.is_quick,
        }


def replace_queue(project: Project, ids: Sequence[int], questioned: Container[int] = ()) -> None:
    project.lock()
    project.queue.all().delete()
    QueueEntry.objects.bulk_create(
        QueueEntry(project=project, item_id=pk, has_questions=pk in questioned) for pk in ids
    )
