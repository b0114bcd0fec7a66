"""Which of several people's trees is in force.

A vote on each arc need not give a tree, so it is the whole tree that agrees most with the others.
"""

from collections.abc import Collection, Iterator, Sequence
from statistics import fmean

from django.db.models import QuerySet

from ml_core.data.text import digest
from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import BLANK, Sentence, letters_of
from ml_core.metrics.tree_agreement import word_pairs
from webapp.annotation.models import Annotation, Vote
from webapp.annotation.votes import Tally, follow_up, tallies
from webapp.projects.models import COUNTED, Project
from webapp.treebank.models import Revision, Tree, TreeState
from webapp.treebank.storing import could_stand_for, put_in_force, trees_of


def label_of(sentences: Sequence[Sentence]) -> str:
    """Two trees have one label if their words, tags, heads and relations are the same."""
    return str(
        digest(str([[(w.form, w.upos, w.head, w.deprel) for w in s.words] for s in sentences]))
    )


def versions(annotations: Collection[int]) -> dict[int, list[Sentence]]:
    texts = Revision.objects.filter(pk__in=annotations).values_list("pk", "conllu")
    return {pk: conllu.loads(text) for pk, text in texts}


def settle(project: Project, item_ids: Collection[int]) -> None:
    trees = trees_of(project).select_related("item").in_bulk(list(item_ids))
    doubtful = set(project.memberships.exclude(COUNTED).values_list("user", flat=True))
    for tally in tallies(item_ids):
        tree = trees[tally.item]
        is_finished, is_left_out = tree.state == TreeState.FINISHED, False
        if not is_finished:
            tally.votes = []
        if best := is_finished and not tally.is_frozen and _best(tree, tally):
            if best != tree.revision_id:
                put_in_force(tree, Revision.objects.get(pk=best))
        elif doubtful and not tally.is_frozen and _rests_on(tree, doubtful):
            is_left_out = not (is_finished and could_stand_for(tree, tree.imported))
            if not is_left_out:
                put_in_force(tree, None)
        if is_left_out != tree.is_left_out:
            Tree.objects.filter(pk=tree.pk).update(is_left_out=is_left_out)
        follow_up(project, tally, needs_replacing=is_left_out and is_finished)


def _best(tree: Tree, tally: Tally) -> int | None:
    """Among equals, the better score on checks wins, and then the earlier tree."""
    ids = [vote.annotation for vote in tally.votes]
    if tally.decision or ids in ([], [tree.revision_id]):
        return tally.decision or next(iter(ids), None)
    given, letters = versions(ids), letters_of(tree.sentences)

    def support(ours: int) -> float:
        return sum(
            fmean(
                p.same_head + p.same_relation + p.same_tag for p in word_pairs(given[ours], theirs)
            )
            for theirs in given.values()
        )

    eligible = [vote for vote in tally.votes if letters_of(given[vote.annotation]) == letters]
    best = max(
        eligible, key=lambda v: (round(support(v.annotation), 9), v.check_score), default=None
    )
    return best.annotation if best else None


def _rests_on(tree: Tree, people: set[int]) -> bool:
    """Whoever finishes a tree has vouched for all of it. Until then, each arc is its giver's."""
    authors = Annotation.objects.filter(item=tree.pk, author__in=people, revision__isnull=False)
    if tree.state == TreeState.FINISHED:
        authors = authors.filter(pk=tree.revision_id or 0)
    return authors.exists()


def grades(project: Project, answers: QuerySet[Vote]) -> Iterator[float]:
    """Yield the share of right arcs among those given. Quick mode gives only a few."""
    rows = list(answers.values_list("item", "annotation"))
    right = trees_of(project).in_bulk([item for item, _ in rows])
    given = versions([annotation for _, annotation in rows])
    for item, annotation in rows:
        yield fmean(
            pair.same_head and (pair.same_relation or pair.ours.deprel == BLANK)
            for pair in word_pairs(given[annotation], right[item].sentences)
            if pair.ours.head != BLANK
        )
