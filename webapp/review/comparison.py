"""Several people's trees of one sentence, and the words where they part."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import Sentence
from ml_core.metrics.tree_agreement import word_pairs
from ml_core.metrics.word_alignment import words_of
from webapp.annotation.models import Purpose
from webapp.projects.models import Membership
from webapp.treebank.models import Tree
from webapp.treebank.showing import text_for
from webapp.treebank.storing import could_stand_for


@dataclass(frozen=True)
class Version:
    key: int  # its annotation's id, or 0 for the tree as it was imported
    by: str
    text: str
    is_in_force: bool
    is_counted: bool = True


@dataclass(frozen=True)
class Cell:
    tag: str
    relation: str
    head: str


def versions_of(tree: Tree) -> list[Version]:
    """Return the tree in force first, and then each other person's."""
    votes = tree.item.votes.filter(purpose=Purpose.LABEL).order_by("pk")
    given = [
        Version(
            vote.annotation_id,
            vote.member.user.username,
            vote.annotation.revision.conllu,
            vote.annotation_id == tree.revision_id,
            vote.member.is_counted,
        )
        for vote in votes.select_related("member__user", "annotation__revision")
    ]
    imported = _("As imported from %(file)s") % {"file": tree.item.upload.name}
    if not any(version.is_in_force for version in given):
        author = tree.revision and tree.revision.annotation.author
        given.append(
            Version(tree.revision_id or 0, str(author or imported), tree.conllu, is_in_force=True)
        )
    if tree.revision and could_stand_for(tree, tree.imported):
        given.append(Version(0, imported, tree.imported, is_in_force=False))
    return sorted(given, key=lambda version: not version.is_in_force)


def compared(member: Membership, versions: list[Version]) -> dict[str, list]:
    """Return a drawing's data for each version, and a table's row for each disputed word."""
    texts = [text_for(member, version.text) for version in versions]
    trees = list(map(conllu.loads, texts))
    drawings = [
        {"conllu": text, "differences": _differences(tree, trees)}
        for text, tree in zip(texts, trees, strict=True)
    ]
    columns = [_cells(trees[0], other) for other in trees]
    rows = [
        (word.node.form, [column[place] for column in columns])
        for place, word in enumerate(words_of(trees[0]))
        if drawings[0]["differences"][place]
    ]
    return {"drawings": drawings, "rows": rows}


def _differences(ours: list[Sentence], trees: list[list[Sentence]]) -> list[list[str]]:
    """Name the columns of each of our words in which any other version differs."""
    found: list[set[str]] = [set() for _ in words_of(ours)]
    for theirs in trees:
        for columns, pair in zip(found, word_pairs(ours, theirs), strict=True):
            same = {
                "head": pair.same_head
                or (pair.theirs == pair.ours and not pair.ours.head.isdigit()),
                "deprel": pair.theirs and pair.ours.deprel == pair.theirs.deprel,
                "upos": pair.same_tag,
            }
            columns.update(column for column, is_same in same.items() if not is_same)
    return list(map(sorted, found))


def _cells(ours: list[Sentence], theirs: list[Sentence]) -> list[Cell | None]:
    """Say what they made of each of our words, or None where they cut the text differently."""
    words = words_of(theirs)
    heads = {id(w.node): words[w.head].node.form if w.head >= 0 else "" for w in words}
    return [
        pair.theirs and Cell(pair.theirs.upos, pair.theirs.deprel, heads[id(pair.theirs)])
        for pair in word_pairs(ours, theirs)
    ]
