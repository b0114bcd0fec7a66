"""Each person's own answers, and the list of those to thank. Only those who chose it are named."""

from collections import defaultdict
from collections.abc import Iterator

from ml_core.data.trees import conllu
from webapp.annotation.models import Annotation, Purpose, Vote
from webapp.datasets.anonymity import anonymous
from webapp.projects.models import Membership, Project

_VOTES_AT_A_TIME = 1000


def votes_by_item(project: Project) -> dict[int, list[tuple[str, bool, str]]]:
    """Return each vote's voter, whether it counts, and its label."""
    found = defaultdict(list)
    for name, is_counted, item, label in _votes(project, "item", "label"):
        found[item].append((name, is_counted, label))
    return found


def votes_conllu(project: Project) -> Iterator[str]:
    for name, is_counted, pk, text in _votes(project, "pk", "annotation__revision__conllu"):
        sentences = conllu.loads(text)
        for number, sentence in enumerate(sentences, start=1):
            sentence.set_value("sent_id", f"{sentence.id or number}-vote{pk}")
            sentence.set_value("informant", " ".join(name.split()))
            sentence.set_value("counted", str(is_counted).lower())
        yield conllu.dumps(sentences)


def credits(project: Project) -> Iterator[str]:
    authors = Annotation.objects.filter(item__project=project, author__isnull=False)
    people = project.memberships.filter(user__in=authors.values("author")).select_related("user")
    yield from sorted(f"{member.user.username}\n" for member in people if _is_named(member))
    if unnamed := sum(not _is_named(member) for member in people):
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


def _is_named(member: Membership) -> bool:
    """People do take their phone number for a name."""
    return member.is_credited and anonymous(member.user.username) == member.user.username


def _name(member: Membership) -> str:
    return member.user.username if _is_named(member) else f"informant-{member.pk}"
