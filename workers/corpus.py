"""The part of a treebank that the parser's jobs work on, read from the database."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from ml_core.active.near_copies import leaks_among
from ml_core.data.trees.sentences import Sentence
from webapp.projects.models import HELD_OUT, Project, Use
from webapp.treebank.models import OPEN, Tree, TreeState
from webapp.treebank.storing import trees_of

# Their vectors are held in memory, at 6 kB a word.
_TRAIN_WORDS, _SOURCE_WORDS, _HELD_OUT_WORDS, _CANDIDATE_WORDS = 100_000, 50_000, 30_000, 20_000
_NEW_CANDIDATES_A_TURN = 100
_ANNOTATED = (TreeState.UNFINISHED, TreeState.INVALID, TreeState.FINISHED)


@dataclass(frozen=True)
class Entry:
    """One sentence of an item."""

    item: int
    token: str
    state: str
    sentence: Sentence


def sentences_of(entries: list[Entry]) -> list[Sentence]:
    return [entry.sentence for entry in entries]


class Corpus:
    """Past a size, each part is a random sample; people's latest work is always in it."""

    def __init__(self, project: Project) -> None:
        self._trees = trees_of(project).order_by("item__row_key")
        self._counted = self._trees.filter(is_left_out=False)
        annotated = self._counted.filter(state__in=_ANNOTATED)
        latest_first = (F("revision").desc(nulls_last=True), "item__row_key")
        train = _read(annotated.filter(item__use=Use.TRAIN).order_by(*latest_first), _TRAIN_WORDS)
        source = _read(annotated.filter(item__use=Use.SOURCE), _SOURCE_WORDS)
        held_out = project.items.filter(use__in=HELD_OUT)
        self._held_out_texts = list(held_out.values_list("text", flat=True))
        edited = self._trees.filter(item__use__in=HELD_OUT).exclude(revision=None)
        self._held_out_texts += [sentence.text for tree in edited for sentence in tree.sentences]
        finished_first = self._counted.order_by("-item__label", "item__row_key")
        self.test = _read(finished_first.filter(item__use=Use.TEST), _HELD_OUT_WORDS)
        # What the parser must not learn from, for being left out or nearly a held-out sentence.
        self.withheld = _read(self._trees.filter(is_left_out=True), _TRAIN_WORDS)
        self.train, self.source = self._without_leaks(train), self._without_leaks(source)

    def dev(self) -> list[Entry]:
        finished = self._counted.filter(item__use=Use.DEV, state=TreeState.FINISHED)
        return _read(finished, _HELD_OUT_WORDS)

    def candidates(self, turn: int) -> list[Entry]:
        """Return what is queued or in hand, and a window that moves on through the rest."""
        pool = self._trees.filter(item__use=Use.TRAIN, state__in=OPEN)
        is_wanted = Q(item__queue_entry__isnull=False) | Q(
            item__lease__expires_at__gt=timezone.now()
        )
        wanted, rest = _read(pool.filter(is_wanted), _CANDIDATE_WORDS), pool.exclude(is_wanted)
        start = turn * _NEW_CANDIDATES_A_TURN % max(1, rest.count())
        window = _read(rest[start:], _CANDIDATE_WORDS)
        room = _CANDIDATE_WORDS - sum(len(entry.sentence.nodes) for entry in window)
        return wanted + self._without_leaks(window + _read(rest[:start], room))

    def _without_leaks(self, entries: list[Entry]) -> list[Entry]:
        if not (entries and self._held_out_texts):
            return entries
        leaks = leaks_among([entry.sentence.text for entry in entries], self._held_out_texts)
        self.withheld += [entry for entry, is_leak in zip(entries, leaks, strict=True) if is_leak]
        return [entry for entry, is_leak in zip(entries, leaks, strict=True) if not is_leak]


def _read(trees: QuerySet[Tree], words: int) -> list[Entry]:
    return [
        Entry(tree.pk, tree.token, tree.state, sentence)
        for tree in _within(trees, words)
        for sentence in tree.sentences
    ]


def _within(trees: QuerySet[Tree], words: int) -> Iterator[Tree]:
    ids = []
    for pk, count in trees.values_list("pk", "word_count")[: max(0, words)]:
        if words > 0:
            ids.append(pk)
            words -= count
    found = Tree.objects.select_related("revision__annotation").in_bulk(ids)
    return (found[pk] for pk in sorted(ids))
