"""Choosing the items that informants practise on, and those that check them unawares."""

from collections import defaultdict
from itertools import chain, zip_longest

from django.db import transaction
from django.db.models import Count, Q

from webapp.annotation.models import Purpose, Question
from webapp.annotation.votes import retire_question
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import ASKED, Item, Project
from webapp.review.kinds import rules_of
from webapp.review.weighing import counted_votes, decisions_in
from webapp.treebank.models import TreeState

MAX_QUESTIONS = 500
_CANDIDATES = 2000
_MOST_WORDS = 20  # every informant must annotate the whole of it


@transaction.atomic
def set_question(project: Project, item: Item, purpose: str, explanation: str = "") -> bool:
    """With no `purpose`, stop asking it. Return False if the project has too many already."""
    project.lock()
    if purpose and project.questions.exclude(item=item).count() >= MAX_QUESTIONS:
        return False
    if item.votes.filter(purpose=Purpose.CHECK).exists():
        request_job(project.pk, Kind.RECOUNT)
    if purpose:
        state = {"purpose": purpose, "explanation": explanation}
        Question.objects.update_or_create(state, item=item, project=project)
    else:
        retire_question(item.pk)
    rules_of(project).settle(project, [item.pk])
    return True


def add_questions(project: Project, purpose: str, count: int) -> int:
    """Draw on labels that a reviewer, a file or several people stand behind, each label in turn."""
    votes = counted_votes(project).values("item")
    unanimous = votes.annotate(votes=Count("pk"), labels=Count("label", distinct=True))
    is_trusted = (
        Q(is_informants_label=False)
        | Q(pk__in=decisions_in(project))
        | Q(pk__in=unanimous.filter(votes__gt=1, labels=1).values("item"))
    )
    items = project.items.filter(is_trusted, use__in=ASKED, label__gt="", question=None)
    items = items.filter(concerns=None)
    if project.is_treebank:
        short = {"tree__word_count__range": (3, _MOST_WORDS), "tree__is_left_out": False}
        items = items.filter(label=TreeState.FINISHED, **short)
    by_label = defaultdict(list)
    for item in items.order_by("row_key")[:_CANDIDATES]:
        by_label[item.label].append(item)
    in_turn = filter(None, chain.from_iterable(zip_longest(*by_label.values())))
    return sum(set_question(project, item, purpose) for item in list(in_turn)[:count])
