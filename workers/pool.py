"""A project's features, kept in the fast worker's memory and extended as rows arrive."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from ml_core.active.learning_curve import LearningCurve
from ml_core.active.loop import Labels, Loop
from ml_core.active.near_copies import near_copies
from ml_core.classify.features import Features, count_ngrams, inverse_frequencies, weigh
from ml_core.classify.links import link_for
from ml_core.classify.starter import starter_for
from ml_core.classify.transfer import Examples
from ml_core.data.labels import LabelSet
from webapp.projects.models import ASKED, HELD_OUT, Project, Use
from workers.growing import GrowingArray, GrowingSparse
from workers.vectors import blocks_after

_PROJECTS_IN_MEMORY = 4
_ROWS_PER_QUERY = 20_000
_FEW = 0.02  # of the pool

# An item's id, its label, and the dataset that the label came in.
LabelRow = tuple[int, str, int | None]


class _Texts:
    """Some of a project's items, in order of id."""

    def __init__(self, uses: Iterable[str]) -> None:
        self.uses = tuple(uses)
        self.ids = np.empty(0, dtype=np.int64)
        self._counts = GrowingSparse(count_ngrams([]))
        self._vectors = GrowingArray(np.empty((0, 0), dtype=np.float32))

    @property
    def counts(self) -> sparse.csr_matrix:
        return self._counts.rows

    @property
    def vectors(self) -> np.ndarray:
        return self._vectors.rows

    def add_new(self, project: Project, after: int) -> None:
        rows = project.items.filter(use__in=self.uses).order_by("pk").values_list("pk", "text")
        while texts := dict(rows.filter(pk__gt=after)[:_ROWS_PER_QUERY]):
            after = max(texts)
            self.ids = np.concatenate([self.ids, np.fromiter(texts, dtype=np.int64)])
            self._counts.append(count_ngrams(list(texts.values())))
        self._vectors.grow_to(len(self.ids))

    def add_vectors(self, ids: np.ndarray, vectors: np.ndarray) -> int:
        """Return how many are new. A small block comes again when it has grown."""
        if not self.vectors.shape[1]:
            self._vectors = GrowingArray(np.empty((0, vectors.shape[1]), dtype=np.float32))
            self._vectors.grow_to(len(self.ids))
        ours = np.isin(ids, self.ids)
        rows = self.rows(ids[ours])
        known = np.count_nonzero(self.vectors[rows].any(axis=1))
        self.vectors[rows] = vectors[ours]
        return len(rows) - int(known)

    def rows(self, ids: Iterable[int]) -> np.ndarray:
        return self.ids.searchsorted(np.fromiter(ids, dtype=np.int64))

    def labels(self, label_set: LabelSet, labelled: list[LabelRow]) -> Labels:
        """Turn labels into spans a dataset at a time, since each may be two-level or four-level."""
        datasets: dict[int | None, dict[int, str]] = defaultdict(dict)
        for item_id, label, dataset in labelled:
            datasets[dataset][item_id] = label
        spans: dict[int, range] = {}
        for labels in datasets.values():
            spans.update(zip(labels, label_set.spans(list(labels.values())), strict=True))
        ids = [item_id for item_id, _, _ in labelled]
        return dict(zip(self.rows(ids).tolist(), map(spans.__getitem__, ids), strict=True))


class Pool:
    """A few new messages are taken in under the old n-gram weights and the old prior.

    Working those out again takes seconds in a large pool, and a stream of messages would keep
    every label waiting for it.
    """

    def __init__(self) -> None:
        self.asked, self._source = _Texts(ASKED), _Texts([Use.SOURCE])
        self._last_item_id = self._last_block_id = 0
        self._built_on: tuple[object, ...] = ()
        self._changes = 0  # rows and vectors that have come since it was built
        self._weighed = -1  # how many rows the n-gram weights were worked out from
        self._weighted: GrowingSparse
        self._is_withheld: np.ndarray
        self.loop: Loop
        self.curve: LearningCurve
        self.basis: list[str] = []
        self.idf: np.ndarray
        self.held_out: np.ndarray  # rows
        self.source_count = 0

    @property
    def _ngrams(self) -> sparse.csr_matrix:
        return self._weighted.rows

    def catch_up(self, project: Project) -> None:
        """Take in what has been imported and encoded since the last refit."""
        changes = self._add_items(project) + self._add_vectors(project)
        self._changes += changes
        sources = project.uploads.filter(is_source=True).exclude(imported_at=None).count()
        encoded = self.asked.vectors.shape[1], self._source.vectors.any(axis=1).sum()
        footing = (
            project.label_set,
            self.held_out.tobytes(),
            sources,
            len(self._source.ids),
            encoded,
        )
        if footing != self._built_on or self._changes > _FEW * len(self.asked.ids):
            self._build(project)
            self._built_on, self._changes = footing, 0
        elif changes:
            self._extend()

    def _add_items(self, project: Project) -> int:
        if project.last_item_id <= self._last_item_id:
            return 0
        before = len(self.asked.ids)
        for texts in self.asked, self._source:
            texts.add_new(project, self._last_item_id)
        self._last_item_id = project.last_item_id
        held_out = project.items.filter(use__in=HELD_OUT).values_list("pk", flat=True)
        self.held_out = np.sort(self.asked.rows(held_out))
        return len(self.asked.ids) - before

    def _add_vectors(self, project: Project) -> int:
        added = 0
        for block_id, ids, vectors in blocks_after(project, self._last_block_id):
            if ids.max() > self._last_item_id:
                break  # of an import that has only just ended; its own refit is waiting
            added += self.asked.add_vectors(ids, vectors)
            self._source.add_vectors(ids, vectors)
            self._last_block_id = block_id
        return added

    def _build(self, project: Project) -> None:
        label_set, counts = project.label_set, self.asked.counts
        if self._weighed != counts.shape[0]:
            self.idf, self._weighed = inverse_frequencies(counts), counts.shape[0]
            self._weighted = GrowingSparse(weigh(counts, self.idf))
            self._is_withheld = near_copies(self._ngrams, self._ngrams[self.held_out])
            self._is_withheld[self.held_out] = True
        source = self._examples(project)
        features = Features.of(self._ngrams, self.asked.vectors)
        starter = starter_for(label_set, project.encoder) if features.encoded.any() else None
        withheld = np.flatnonzero(self._is_withheld)
        self.loop = Loop(label_set, features, source, starter, withheld, seed=project.pk)
        self.curve, self.source_count = LearningCurve(self.loop), len(source)
        self.basis = [name for name, used in [("starter", starter), ("source", source)] if used]

    def _examples(self, project: Project) -> Examples:
        labelled = project.items.filter(use=Use.SOURCE).values_list("pk", "label", "upload")
        labels = self._source.labels(project.label_set, list(labelled))
        ngrams = weigh(self._source.counts, self.idf)
        leaks = near_copies(ngrams, self._ngrams[self.held_out])
        rows = np.array([row for row in labels if not leaks[row]], dtype=int)
        return Examples(
            Features.of(ngrams, self._source.vectors)[rows],
            link_for(project.label_set).targets([labels[row] for row in rows]),
        )

    def _extend(self) -> None:
        if (new := weigh(self.asked.counts[self._ngrams.shape[0] :], self.idf)).shape[0]:
            leaks = near_copies(new, self._ngrams[self.held_out])
            self._is_withheld = np.concatenate([self._is_withheld, leaks])
            self._weighted.append(new)
        self.loop.learner.move_to(Features.of(self._ngrams, self.asked.vectors), ~self._is_withheld)


_pools: dict[int, tuple[object, Pool]] = {}  # the longest unused first


def pool_of(project: Project) -> Pool:
    """Each project has one, which starts afresh with another encoder or after an upheaval."""
    basis = (project.created_at, project.encoder, project.upheavals)
    # Taken out while in use, since a failure may leave it half updated.
    built_on, pool = _pools.pop(project.pk, (None, None))
    pool = pool if pool and built_on == basis else Pool()
    pool.catch_up(project)
    _pools[project.pk] = basis, pool
    while len(_pools) > _PROJECTS_IN_MEMORY:
        del _pools[next(iter(_pools))]
    return pool
