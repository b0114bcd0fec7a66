"""Each person's own answers, and the list of those to thank. Only those who chose it are named."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from ml_core.data.trees import conllu
from ml_core.data.writers import delimited_chunks
from webapp.annotation.models import Annotation, Purpose, Vote
from webapp.projects.models import Membership, Project

_VOTES_AT_A_TIME = 1000


def votes_csv(project: Project) -> Iterator[str]:
    rows = (
        [str(item), name, label, str(is_counted).lower(), external_id, text]
        for name, is_counted, item, label, external_id, text in _votes(
            project, "item", "label", "item__external_id", "item__text"
        )
    )
    return delimited_chunks(
        chain([["item", "informant", "label", "counted", "id", "text"]], rows), ","
    )


def votes_by_item(project: Project) -> dict[int, list[tuple[str, bool, str]]]:
    """Return each vote's voter, whether it counts, and its label."""
    found = defaultdict(list)
    for name, is_counted, item, label in _votes(project, "item", "label"):
        found[item].append((name, is_counted, label))
    return found


def votes_conllu(project: Project) -> Iterator[str]:
    for name, is_counted, text in _votes(project, "annotation__revision__conllu"):
        sentences = conllu.loads(text)
        for sentence in sentences:
            sentence.set_value("informant", " ".join(name.split()))
            sentence.set_value("counted", str(is_counted).lower())
        yield conllu.dumps(sentences)


def credits(project: Project) -> Iterator[str]:
    authors = Annotation.objects.filter(item__project=project, author__isnull=False)
    people = project.memberships.filter(user__in=authors.values("author")).select_related("user")
    yield from sorted(f"{member.user.username}\n" for member in people if member.is_credited)
    if unnamed := sum(not member.is_credited for member in people):
        yield f"People who are not named: {unnamed}\n"


def _votes(project: Project, *columns: str) -> Iterator[tuple]:
    """Page by id, so that no query or transaction lasts the whole download."""
    for member in project.memberships.select_related("user").order_by("pk"):
        votes = Vote.objects.filter(member=member, purpose=Purpose.LABEL).order_by("pk")
        after = 0
        while batch := list(
            votes.filter(pk__gt=after).values_list("pk", *columns)[:_VOTES_AT_A_TIME]
        ):
            yield from ((_name(member), member.is_counted, *row[1:]) for row in batch)
            after = batch[-1][0]


def _name(member: Membership) -> str:
    return member.user.username if member.is_credited else f"informant-{member.pk}"
