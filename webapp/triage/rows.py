"""All that is known of some messages, for any list that shows them."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count

from webapp.learning.guesses import Guesses, Said
from webapp.projects.choices import Choice
from webapp.projects.models import Item, Project, Use
from webapp.review.weighing import alarms, decisions_in
from webapp.triage.confirmations import translations_of
from webapp.triage.models import Handling, Translation


@dataclass(frozen=True)
class Row:
    item: Item
    original: Item  # the item itself, unless it is a copy. All below is the original's.
    label: Choice | None  # a person's or a file's; in a dispute, the highest that anyone gave
    is_disputed: bool
    is_decided: bool  # by a reviewer
    said: Said | None  # by the model
    copies: int
    translations: list[Translation]
    is_awaited: bool  # an informant has been asked to confirm it
    refusals: int  # of that request
    handling: Handling | None

    @property
    def is_handled(self) -> bool:
        return bool(self.handling and not self.handling.reopened_at)


def rows_of(project: Project, ids: Iterable[int]) -> list[Row]:
    ids = list(ids)
    items = project.items.select_related("upload").in_bulk(ids)
    twins = project.items.filter(fingerprint__in=[item.fingerprint for item in items.values()])
    copies = dict(twins.filter(use=Use.COPY).values_list("fingerprint").annotate(Count("pk")))
    copied = [item.fingerprint for item in items.values() if item.use == Use.COPY]
    by_print = project.originals_of(copied)
    originals = {
        pk: by_print[item.fingerprint] if item.use == Use.COPY else item
        for pk, item in items.items()
    }
    own = [item.pk for item in originals.values()]
    choices, disputed = project.choices_by_name, alarms(project, own)
    decided = set(decisions_in(project).filter(item__in=own))
    guesses, translations = Guesses(project), translations_of(own)
    requests = project.confirmations.filter(item__in=own, is_open=True)
    awaited = dict(requests.values_list("item").annotate(Count("declined_by")))
    handlings = Handling.objects.select_related("author").in_bulk(own)

    def row(item: Item, original: Item) -> Row:
        pk = original.pk
        return Row(
            item,
            original,
            choices.get(disputed.get(pk, original.label)),
            pk in disputed,
            pk in decided,
            guesses.of(pk),
            copies.get(item.fingerprint, 0),
            translations[pk],
            pk in awaited,
            awaited.get(pk, 0),
            handlings.get(pk),
        )

    return [row(items[pk], originals[pk]) for pk in ids if pk in items]
