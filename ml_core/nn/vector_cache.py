"""Vectors kept on disk between runs, under a hash of their text."""

import hashlib
import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

import numpy as np


class VectorCache:
    """One encoder's vectors. Without a folder, nothing outlives the `with` block."""

    def __init__(self, folder: str | None, encoder_identity: str) -> None:
        self._identity = encoder_identity
        if folder:
            Path(folder).mkdir(parents=True, exist_ok=True)
        location = Path(folder, "vectors.sqlite3") if folder else ":memory:"
        self._database = sqlite3.connect(location, timeout=60)
        self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._database.close()

    def look_up(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        query = "SELECT vector FROM vectors WHERE key = ?"
        return {
            text: np.frombuffer(vector, dtype=np.float16)
            for text in texts
            for (vector,) in self._database.execute(query, [self._key(text)])
        }

    def store(self, vectors: Mapping[str, np.ndarray]) -> None:
        rows = ((self._key(text), vector.tobytes()) for text, vector in vectors.items())
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    def _key(self, text: str) -> bytes:
        return hashlib.blake2b(f"{self._identity}\n{text}".encode(), digest_size=16).digest()
