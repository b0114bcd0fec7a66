"""Importing CoNLL-U, or raw text split into sentences."""

from collections import Counter
from collections.abc import Iterator

from django.template.defaultfilters import pluralize

from ml_core.data.readers import RecordReader
from ml_core.data.text import digest, fingerprint
from ml_core.data.trees import conllu
from ml_core.data.trees.checks import Problem, checked
from ml_core.data.trees.sentences import Sentence
from webapp.annotation.models import Action, Annotation
from webapp.config import sql
from webapp.jobs.attempts import Attempt
from webapp.projects.lifecycle import complete_import, request_learning
from webapp.projects.models import Item, Upload, Use
from webapp.projects.rows import ITEM_FIELDS, RowKeys, find_items
from webapp.projects.search_keys import search_key_of
from webapp.treebank import scheme
from webapp.treebank.models import Revision, Tree, TreeState, Word
from webapp.treebank.storing import (
    WORD_FIELDS,
    Standing,
    own_trees,
    put_in_force,
    standing_of,
    word_rows,
)

_WORDS_PER_BATCH = 10_000
_REVISIONS_PER_BATCH = 50
_TREE_FIELDS = ("item_id", "project_id", "imported", *Standing._fields)
_FLAGS = {
    TreeState.UNFINISHED.value: "Unfinished",
    TreeState.INVALID.value: "Invalid",
    TreeState.FINISHED.value: "With a fault that an export mends",
}

Checked = tuple[Sentence, list[Problem]]


class TreeImport:
    def __init__(self, upload: Upload, reader: RecordReader, attempt: Attempt) -> None:
        self.upload, self.project, self.attempt = upload, upload.project, attempt
        self.reader = reader
        self.use = Use.SOURCE.value if upload.is_source else upload.split or Use.TRAIN.value
        self.row_keys = RowKeys()
        self.counts: Counter[str] = Counter()
        self.first_flags: dict[str, Problem] = {}
        self.relations: set[str] = set()
        self.bundles: set[str] = set()
        # Splitting, joining and respelling make sentences that no item was imported as.
        revised = own_trees(self.project).exclude(revision=None)
        edited = () if upload.is_source else revised.iterator()
        self.edited = {self._identity(s) for tree in edited for s in tree.sentences}

    def run(self) -> None:
        for batch in self._batches():
            self.counts["read"] += len(batch)
            self._add(batch)
            stage = f"{self.counts['read']:,} sentences read"
            self.attempt.report(stage, self.reader.bytes_read, self.reader.path.stat().st_size)
        if not self.counts["read"]:
            raise self.reader.error_at(1, "there are no sentences in it.")
        with self.attempt.saving():
            self.project.lock()
            if not self.upload.is_source:
                scheme.adopt(self.project, self.relations, self.bundles)
            complete_import(self.upload, self.counts, self._summary())

    def _batches(self) -> Iterator[list[Checked]]:
        batch, words, prefix = [], 0, ""
        for sentence, problems in checked(self.reader.sentences()):
            if not self.reader.holds_trees:  # every text's numbers begin at 1
                prefix = prefix or f"{digest(sentence.text) % 16**5:05x}"
                sentence.set_value("sent_id", f"{prefix}-{sentence.id}")
            batch.append((sentence, problems))
            words += len(sentence.nodes)
            if words >= _WORDS_PER_BATCH:
                yield batch
                batch, words = [], 0
        if batch:
            yield batch

    def _add(self, batch: list[Checked]) -> None:
        identities = [self._identity(sentence) for sentence, _ in batch]
        keys = self.row_keys.of(identities)
        present = dict(find_items(self.project, "row_key, id", "row_key", keys))
        fresh = {
            key: (sentence, self._judged(sentence, problems))
            for key, identity, (sentence, problems) in zip(keys, identities, batch, strict=True)
            if key not in present and identity not in self.edited
        }
        self.counts[self.use] += len(fresh)
        self.relations.update(node.deprel for sentence, _ in batch for node in sentence.nodes)
        self.bundles.update(node.feats for sentence, _ in batch for node in sentence.nodes)
        with self.attempt.saving():
            self._insert(fresh)
            pairs = zip(keys, batch, strict=True)
            self._revise({present[key]: sentence for key, (sentence, _) in pairs if key in present})

    def _identity(self, sentence: Sentence) -> str:
        """A sentence goes by its id and text, so that its tree may come in a later file."""
        return f"{self.upload.is_source}\0{sentence.id}\0{sentence.letters()}"

    def _judged(self, sentence: Sentence, problems: list[Problem]) -> Standing:
        standing = standing_of([sentence], problems)
        if problems and standing.state in _FLAGS:
            self.counts[standing.state] += 1
            first = next((p for p in problems if p.cause == standing.problem), problems[0])
            self.first_flags.setdefault(standing.state, first)
        return standing

    def _insert(self, fresh: dict[int, tuple[Sentence, Standing]]) -> None:
        project, place = self.project.pk, (self.project.pk, self.upload.pk)
        items = (
            (
                *(*place, s.id or "", s.text, "{}", key, fingerprint(s.text)),
                *(self.use, st.label, False, search_key_of(s.text, s.id or "")),
            )
            for key, (s, st) in fresh.items()
        )
        sql.insert(Item, ITEM_FIELDS, items)
        ids = dict(find_items(self.project, "row_key, id", "row_key", fresh))
        trees = (
            (ids[key], project, conllu.dumps([sentence]), *standing)
            for key, (sentence, standing) in fresh.items()
        )
        sql.insert(Tree, _TREE_FIELDS, trees)
        if not self.upload.is_source:
            words = (w for key, (s, _) in fresh.items() for w in word_rows(ids[key], project, [s]))
            sql.insert(Word, WORD_FIELDS, words)

    def _revise(self, again: dict[int, Sentence]) -> None:
        """Keep the file's version of sentences that it annotates differently."""
        trees = Tree.objects.select_related("revision__annotation").in_bulk(list(again))
        for item_id, sentence in again.items():
            tree, text = trees[item_id], conllu.dumps([sentence])
            has_heads = any(word.head.isdigit() for word in sentence.words)
            if not has_heads or text in (tree.conllu, tree.imported):
                continue
            token = f"upload-{self.upload.pk}"
            annotation = Annotation.objects.create(
                item_id=item_id, upload=self.upload, token=token, action=Action.SAVE
            )
            Revision.objects.create(annotation=annotation, conllu=text)
            self.counts["overruled" if _is_a_persons(tree) else "revised"] += 1

    def _summary(self) -> str:
        added = self.counts[self.use]
        flags = [
            f"{_FLAGS[state]}: {self.counts[state]:,}; at line {first.line}, {first.cause}"
            for state, first in self.first_flags.items()
        ]
        counts = [
            (self.counts["read"] - added, "Already in the project"),
            (self.counts["revised"], "Of those, given this file’s tree"),
            (self.counts["overruled"], "Edited here, so this file’s tree is only in their history"),
        ]
        details = [f"{what}: {count:,}." for count, what in counts if count]
        opening = f"Added {added:,} sentence{pluralize(added)}."
        return " ".join([opening, *flags, *details, *self.reader.notes()])


def apply_revisions(upload: Upload, attempt: Attempt) -> None:
    """Put a finished import's trees in force, except over people's work. It can be run again."""
    revisions = Revision.objects.filter(annotation__upload=upload).select_related("annotation")
    after = 0
    while batch := list(revisions.filter(pk__gt=after).order_by("pk")[:_REVISIONS_PER_BATCH]):
        with attempt.saving():
            upload.project.lock()
            for revision in batch:
                tree = Tree.objects.get(pk=revision.annotation.item_id)
                if not _is_a_persons(tree):
                    put_in_force(tree, revision)
            request_learning(upload.project)
        after = batch[-1].pk


def _is_a_persons(tree: Tree) -> bool:
    return bool(tree.revision and tree.revision.annotation.author_id)
