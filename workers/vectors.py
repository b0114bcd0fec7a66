"""Encoder vectors: making them, and their rows in the database."""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ml_core.nn.encoder import CACHE_VARIABLE, Encoder
from webapp.learning.models import VectorBlock
from webapp.projects.models import ASKED, Project, Use

# Copies borrow everything from their originals.
MODELLED = (*ASKED, Use.SOURCE)
_SMALL_BLOCK = 128

encoder_named = functools.lru_cache(maxsize=1)(Encoder)


def store(project: Project, ids: np.ndarray, rows: np.ndarray, tokens: tuple[int, int]) -> None:
    """Keep those that are new. `tokens` counts the unknown ones, and all of them."""
    project.lock()
    project.vector_blocks.exclude(encoder=project.encoder).only("project").delete()
    is_new = ~np.isin(ids, encoded_ids(project))
    if not is_new.any():
        return
    ids, rows, (unknown, seen) = ids[is_new], rows[is_new], tokens
    # Messages that come one by one must not leave a block each.
    last = project.vector_blocks.order_by("pk").only("project", "count").last()
    if last and last.count < _SMALL_BLOCK:
        ids, rows = np.concatenate([last.ids, ids]), np.concatenate([last.rows, rows])
        unknown, seen = unknown + last.unknown_tokens, seen + last.tokens
        last.delete()
    block = VectorBlock(
        project=project, encoder=project.encoder, unknown_tokens=unknown, tokens=seen
    )
    block.fill(ids, rows)
    block.save()


def encoded_ids(project: Project) -> np.ndarray:
    blocks = project.vector_blocks.filter(encoder=project.encoder).only("project", "item_ids")
    return np.concatenate([np.empty(0, dtype=np.int64), *(block.ids for block in blocks)])


def blocks_after(project: Project, block_id: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Yield each newer block's id, item ids and vectors, one block in memory at a time."""
    newer = project.vector_blocks.filter(encoder=project.encoder).order_by("pk")
    while block := newer.filter(pk__gt=block_id).first():
        block_id = block.pk
        yield block_id, block.ids, block.rows


@contextmanager
def lent(project: Project, folder: Path) -> Iterator[None]:
    """Let the library find the project's vectors in its cache, and so encode nothing twice."""
    before, os.environ[CACHE_VARIABLE] = os.environ.get(CACHE_VARIABLE, ""), str(folder)
    try:
        for _, ids, rows in blocks_after(project, 0):
            texts = dict(project.items.filter(pk__in=ids.tolist()).values_list("pk", "text"))
            places = [place for place, pk in enumerate(ids.tolist()) if pk in texts]
            encoder_named(project.encoder).remember([texts[ids[p]] for p in places], rows[places])
        yield
    finally:
        os.environ[CACHE_VARIABLE] = before
