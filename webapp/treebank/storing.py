"""Judging an item's sentences, and keeping its rows in step with them."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import F, QuerySet

from ml_core.data.trees import conllu
from ml_core.data.trees.checks import Problem, problems
from ml_core.data.trees.mending import mended
from ml_core.data.trees.sentences import BLANK, Sentence, letters_of
from webapp.annotation.models import Concern, QueueEntry, Vote
from webapp.annotation.votes import retire_question
from webapp.config import sql
from webapp.projects.models import Item, Project, Use
from webapp.treebank.models import OPEN, Revision, Tree, TreeState, Word

WORD_FIELDS = (
    "tree_id", "project_id", "place", "form", "lemma", "upos", "relation", "head_form",
    "head_lemma", "head_upos",
)  # fmt: skip
_LONGEST_KEY = 200  # PostgreSQL cannot index a very long text


class Standing(NamedTuple):
    """The columns of a Tree that follow from its sentences."""

    state: str
    problem: str
    sentence_count: int
    word_count: int
    is_enhanced: bool

    @property
    def label(self) -> str:
        """An item with a label is asked about no more."""
        return self.state if self.state in (TreeState.FINISHED, TreeState.MERGED) else ""


def standing_of(sentences: Sequence[Sentence], found: list[Problem] | None = None) -> Standing:
    """Faults that an export can mend are noted, but do not keep a tree from being finished."""
    if found is None:
        found = [problem for sentence in sentences for problem in problems(sentence)]
    fault = next((problem.cause for problem in found if not problem.is_gap), "")
    if fault:
        found = [problem for sentence in sentences for problem in problems(mended(sentence, "1"))]
    words = [word for sentence in sentences for word in sentence.words]
    if not words:
        state = TreeState.MERGED
    elif not found:
        state = TreeState.FINISHED
    elif lasting := [problem.cause for problem in found if not problem.is_gap]:
        state, fault = TreeState.INVALID, lasting[0]
    else:
        is_begun = any(word.head != BLANK or word.upos != BLANK for word in words)
        state = TreeState.UNFINISHED if is_begun else TreeState.RAW
    is_enhanced = any(sentence.is_enhanced for sentence in sentences)
    return Standing(state.value, fault, len(sentences), len(words), is_enhanced)


def trees_of(project: Project) -> QuerySet[Tree]:
    """Return the trees of finished imports, those of other languages too."""
    found = Tree.objects.filter(project=project, pk__lte=project.last_item_id)
    return found.select_related("revision__annotation")


def own_trees(project: Project) -> QuerySet[Tree]:
    return trees_of(project).exclude(item__use=Use.SOURCE).exclude(state=TreeState.MERGED)


def could_stand_for(tree: Tree, text: str) -> bool:
    """A tree of other letters could lose or repeat the words of a neighbour that was joined."""
    sentences = conllu.loads(text)
    is_finished = standing_of(sentences).state == TreeState.FINISHED
    return is_finished and letters_of(sentences) == letters_of(tree.sentences)


def put_in_force(tree: Tree, revision: Revision | None) -> None:
    """With no revision, the sentence goes back to how it was imported."""
    sentences = conllu.loads(revision.conllu if revision else tree.imported)
    standing, was_finished = standing_of(sentences), tree.state == TreeState.FINISHED
    if tree.item.use != Use.SOURCE:
        gained = standing.sentence_count - tree.sentence_count
        Project.objects.filter(pk=tree.project_id).update(item_count=F("item_count") + gained)
        tree.words.all().delete()
        sql.insert(Word, WORD_FIELDS, word_rows(tree.pk, tree.project_id, sentences))
    for name, value in {**standing._asdict(), "revision": revision}.items():
        setattr(tree, name, value)
    tree.save(update_fields=[*Standing._fields, "revision"])
    is_informants = bool(revision and revision.annotation.author_id)
    Item.objects.filter(pk=tree.pk).update(label=standing.label, is_informants_label=is_informants)
    QueueEntry.objects.filter(item=tree.pk).delete()  # until the parser has read it again
    if was_finished and standing.state != TreeState.FINISHED:
        retire_question(tree.pk)
    if was_finished and standing.state in OPEN:  # its only author has taken it back
        Vote.objects.filter(item=tree.pk).delete()
    if standing.state == TreeState.MERGED:
        Concern.objects.filter(item=tree.pk).delete()


def word_rows(
    item_id: int, project_id: int, sentences: Sequence[Sentence]
) -> Iterator[tuple[Any, ...]]:
    place = 0
    for sentence in sentences:
        words = sentence.words
        keys = {w.id: (search_key(w.form), search_key(w.lemma), w.upos) for w in words}
        for word in words:
            head = keys.get(word.head, ("", "", ""))
            yield item_id, project_id, place, *keys[word.id], word.deprel, *head
            place += 1


def search_key(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()[:_LONGEST_KEY]
