"""Texts in, vectors out, each distinct text encoded once."""

import functools
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.data.text import clean
from ml_core.nn.hub import fetch, identify
from ml_core.nn.vector_cache import VectorCache
from ml_core.progress import Progress, silent

if TYPE_CHECKING:
    from ml_core.nn.transformer import SentenceTransformerRunner

CACHE_VARIABLE = "DRAGOMAN_VECTOR_CACHE"
_TEXTS_PER_ROUND = 4096


class Encoder:
    """A multilingual sentence encoder, by hub name or local folder.

    The network loads on first need. When DRAGOMAN_VECTOR_CACHE names a folder, vectors are kept
    there from one run to the next.
    """

    def __init__(
        self, name: str = DEFAULT_ENCODER, revision: str | None = None, progress: Progress = silent
    ) -> None:
        self.folder = fetch(name, revision, progress)
        self.name, self.revision = identify(name, self.folder)

    @functools.cached_property
    def runner(self) -> "SentenceTransformerRunner":
        from ml_core.nn.transformer import SentenceTransformerRunner  # torch takes seconds to load

        return SentenceTransformerRunner(self.folder)

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """Return a unit-length row of half-precision numbers for each text."""
        cleaned = [clean(text) for text in texts]
        distinct = list(dict.fromkeys(cleaned))
        with self._cache() as cache:
            vectors = cache.look_up(distinct)
            missing = [text for text in distinct if text not in vectors]
            for start in range(0, len(missing), _TEXTS_PER_ROUND):
                chunk = missing[start : start + _TEXTS_PER_ROUND]
                report = functools.partial(_report_offset, progress, start, len(missing))
                fresh = dict(
                    zip(chunk, self.runner.encode(chunk, report).astype(np.float16), strict=True)
                )
                cache.store(fresh)
                vectors.update(fresh)
        return np.stack([vectors[text] for text in cleaned])

    def remember(self, texts: Sequence[str], vectors: np.ndarray) -> None:
        """Put vectors that this encoder made earlier in the cache."""
        with self._cache() as cache:
            cache.store(dict(zip(map(clean, texts), vectors, strict=True)))

    def _cache(self) -> VectorCache:
        return VectorCache(os.environ.get(CACHE_VARIABLE), str(self.folder.resolve()))

    def count_unknown_tokens(self, texts: Sequence[str]) -> tuple[int, int]:
        """Return how many tokens of the texts the encoder cannot read, and how many in all."""
        return self.runner.count_unknown_tokens([clean(text) for text in texts])


def _report_offset(
    progress: Progress, offset: int, total: int, stage: str, done: int, _: int
) -> None:
    progress(stage, offset + done, total)
