"""Encoder vectors, to and from their rows in the database."""

from collections.abc import Iterator

import numpy as np

from webapp.learning.models import VectorBlock
from webapp.projects.models import ASKED, Project, Use

# Copies borrow everything from their originals.
MODELLED = (*ASKED, Use.SOURCE)


def store(
    project: Project, ids: np.ndarray, vectors: np.ndarray, unknown: int, tokens: int
) -> None:
    project.vector_blocks.create(
        encoder=project.encoder,
        count=len(ids),
        unknown_tokens=unknown,
        tokens=tokens,
        item_ids=ids.astype("<i8").tobytes(),
        vectors=vectors.astype("<f2").tobytes(),
    )


def encoded_ids(project: Project) -> np.ndarray:
    blocks = project.vector_blocks.filter(encoder=project.encoder)
    return np.frombuffer(b"".join(blocks.values_list("item_ids", flat=True)), dtype="<i8")


def blocks_after(project: Project, block_id: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Yield each newer block's id, item ids and vectors, one block in memory at a time."""
    newer = project.vector_blocks.filter(encoder=project.encoder, pk__gt=block_id)
    for pk in newer.order_by("pk").values_list("pk", flat=True):
        block = VectorBlock.objects.get(pk=pk)
        vectors = np.frombuffer(block.vectors, dtype="<f2").reshape(block.count, -1)
        yield pk, np.frombuffer(block.item_ids, dtype="<i8"), vectors
