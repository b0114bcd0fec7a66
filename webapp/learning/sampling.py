"""Which held-out labels are a random sample.

A message that was labelled for topping a list would flatter the model. So it counts only once the
random stream, which goes by fingerprint, has passed it.
"""

import math
from collections.abc import Iterable, Sequence

from webapp.annotation.models import Action
from webapp.learning.models import Pick
from webapp.projects.models import HELD_OUT, Project, Use


def note_picked(project: Project, item_ids: Iterable[int]) -> None:
    """Call this before they are labelled."""
    unread = project.items.filter(pk__in=item_ids, label="").values_list("pk", "use")
    picks = [Pick(item_id=pk) for pk, use in unread if use in HELD_OUT]
    Pick.objects.bulk_create(picks, ignore_conflicts=True)


def held_out_labels(project: Project, uses: Sequence[str] = (Use.TEST,)) -> dict[int, str]:
    """Return them in order of id."""
    items = project.items.filter(use__in=HELD_OUT)
    rows = sorted(items.values_list("pk", "label", "use", "fingerprint", "pick"))
    put_aside = items.filter(label="", annotations__action__in=[Action.SKIP, Action.FLAG])
    passed = set(put_aside.values_list("pk", flat=True))
    waiting = (place for pk, label, _, place, _ in rows if not label and pk not in passed)
    reached = min(waiting, default=math.inf)
    return {
        pk: label
        for pk, label, use, place, pick in rows
        if label and use in uses and (pick is None or place < reached)
    }
