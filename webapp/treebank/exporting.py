"""A treebank as CoNLL-U. The parser's suggestions are never in it."""

from collections.abc import Iterator
from itertools import islice

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from ml_core.data.trees import conllu
from ml_core.data.trees.mending import as_one_file
from ml_core.data.trees.sentences import Sentence
from webapp.projects.models import Project, Use
from webapp.treebank.models import Tree, TreeState
from webapp.treebank.storing import own_trees

_TREES_AT_A_TIME = 100
_SMALL_FIRST = (Use.TEST, Use.DEV, Use.TRAIN)


def everything(project: Project) -> Iterator[str]:
    """Yield every sentence as it stands, in the order of its import."""
    return map("".join, _batches(own_trees(project)))


def released(project: Project) -> QuerySet[Tree]:
    return own_trees(project).filter(state=TreeState.FINISHED, is_left_out=False)


def finished(project: Project, split: str) -> Iterator[str]:
    """Yield one split's finished trees as a valid file, with ids that no other split has."""
    trees = released(project)
    taken: set[str] = set()
    for use in _SMALL_FIRST[: _SMALL_FIRST.index(split) + 1]:
        of_split = trees.filter(item__use=use)
        is_enhanced = of_split.filter(is_enhanced=True).exists()
        sentences = as_one_file(_sentences(of_split), is_enhanced, taken)
        while chunk := conllu.dumps(islice(sentences, _TREES_AT_A_TIME)):
            if use == split:
                yield chunk


def _sentences(trees: QuerySet[Tree]) -> Iterator[Sentence]:
    return (s for batch in _batches(trees) for text in batch for s in conllu.loads(text))


def _batches(trees: QuerySet[Tree]) -> Iterator[list[str]]:
    """Fetch by id, so that no query or transaction lasts the whole download."""
    ids = iter(list(trees.order_by("pk").values_list("pk", flat=True)))
    texts = Tree.objects.order_by("pk").values_list(Coalesce("revision__conllu", "imported"))
    while batch := list(islice(ids, _TREES_AT_A_TIME)):
        yield [text for (text,) in texts.filter(pk__in=batch)]
