"""A treebank as CoNLL-U. The parser's suggestions are never in it."""

from collections.abc import Iterator

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from ml_core.data.trees import conllu
from ml_core.data.trees.mending import as_one_file
from ml_core.data.trees.sentences import Sentence
from webapp.projects.models import ASKED, Project
from webapp.treebank.models import Tree, TreeState
from webapp.treebank.storing import own_trees

_TREES_PER_QUERY = 500


def everything(project: Project) -> Iterator[str]:
    """Yield every sentence as it stands, in the order of its import."""
    return _texts(own_trees(project))


def finished(project: Project, split: str) -> Iterator[str]:
    """Yield one split's finished trees as a valid file, with ids that no other split has."""
    trees = own_trees(project).filter(state=TreeState.FINISHED)
    taken: set[str] = set()
    for use in ASKED[: ASKED.index(split) + 1]:
        of_split = trees.filter(item__use=use)
        is_enhanced = of_split.filter(is_enhanced=True).exists()
        for sentence in as_one_file(_sentences(of_split), is_enhanced, taken):
            if use == split:
                yield conllu.dumps([sentence])


def _sentences(trees: QuerySet[Tree]) -> Iterator[Sentence]:
    return (sentence for text in _texts(trees) for sentence in conllu.loads(text))


def _texts(trees: QuerySet[Tree]) -> Iterator[str]:
    """Page by id, so that no query or transaction lasts the whole download."""
    rows = trees.order_by("pk").values_list("pk", Coalesce("revision__conllu", "imported"))
    after = 0
    while batch := list(rows.filter(pk__gt=after)[:_TREES_PER_QUERY]):
        yield "".join(text for _, text in batch)
        after = batch[-1][0]
