"""Handing out items, so that no two informants hold the same one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from webapp.annotation.labels import standing
from webapp.annotation.models import Action, Lease, QueueEntry
from webapp.projects.held_out import ONE_IN
from webapp.projects.models import HELD_OUT, Item, Membership, Project, Use

# Enough to label quickly over a slow network; few enough to follow the model's latest choice.
HAND_SIZE = 8
LEASE_TIME = timedelta(minutes=10)


@dataclass(frozen=True)
class Hand:
    """The items that one member holds on one device.

    Use it inside a transaction that has locked the project.
    """

    member: Membership
    device: int

    @property
    def _leases(self) -> QuerySet[Lease]:
        return Lease.objects.filter(member=self.member, device=self.device)

    def refill(self) -> list[Item]:
        """Renew what is held, top it up, and return it in the order to ask it."""
        now = timezone.now()
        Lease.objects.filter(project=self.member.project_id, expires_at__lt=now).delete()
        self._leases.update(expires_at=now + LEASE_TIME)
        held = Item.objects.filter(lease__member=self.member, lease__device=self.device, label="")
        items = list(held.order_by("lease__pk"))
        drawn = self._draw(HAND_SIZE - len(items))
        if drawn:
            self._lease(item.pk for item in drawn)
            Membership.objects.filter(pk=self.member.pk).update(
                handed_out=F("handed_out") + len(drawn)
            )
        return items + drawn

    def release(self, item_id: int) -> None:
        self._leases.filter(item=item_id).delete()

    def take_back(self, item_id: int) -> None:
        """Hold an item again after an undo, unless it has gone to someone else."""
        self._lease([item_id])

    def _lease(self, item_ids: Iterable[int]) -> None:
        expiry = timezone.now() + LEASE_TIME
        terms = {"project_id": self.member.project_id, "member": self.member, "device": self.device}
        leases = [Lease(item_id=item_id, expires_at=expiry, **terms) for item_id in item_ids]
        Lease.objects.bulk_create(leases, ignore_conflicts=True)

    def _draw(self, count: int) -> list[Item]:
        """Take from the model's queue, with every fifth item from the evaluation stream."""
        if count <= 0:
            return []
        project = self.member.project
        skips = standing(Action.SKIP).filter(item=OuterRef("pk"), author=self.member.user_id)
        free = Item.objects.filter(~Exists(skips), label="", lease=None)
        in_project = free.filter(project=project, pk__lte=project.last_item_id)

        queue = free.filter(queue_entry__project=project).order_by("queue_entry__pk")
        chosen = list(queue[:count])
        if len(chosen) < count:  # nobody waits for a model
            unqueued = in_project.filter(use=Use.TRAIN, queue_entry=None).order_by("pk")
            chosen += unqueued[: count - len(chosen)]

        turns = [(self.member.handed_out + turn + 1) % ONE_IN == 0 for turn in range(count)]
        held_out = in_project.filter(use__in=HELD_OUT).order_by("fingerprint")
        random = list(held_out[: max(sum(turns), count - len(chosen))])
        drawn = []
        for is_random in turns:
            if stream := (random or chosen) if is_random else (chosen or random):
                drawn.append(stream.pop(0))
        return drawn


def replace_queue(project: Project, item_ids: Sequence[int]) -> None:
    project.lock()
    project.queue.all().delete()
    QueueEntry.objects.bulk_create(QueueEntry(project=project, item_id=pk) for pk in item_ids)
