"""What the active model says of each message. None of it is ever stored as a label.

Each refit changes every guess, which is too much for the database. So they are one sorted table in
a file, and only the head of the ranking and the latest arrivals have rows.
"""

import functools
import io
import logging
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from ml_core.classify.decisions import decide
from webapp.config import storage
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.learning.models import Guess, ModelState, ModelVersion, home_of
from webapp.projects.models import Project

_ITEM = ":item"  # no label's name has a colon

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Said:
    probabilities: dict[str, float]  # by outcome, in their order
    threshold: float  # the version's own, for the label
    alert_threshold: float

    @classmethod
    def by(cls, version: ModelVersion, project: Project, chances: Iterable[float]) -> "Said":
        probabilities = dict(zip(version.outcomes, chances, strict=True))
        return cls(probabilities, version.threshold, version.alert_threshold(project))

    @property
    def is_alert(self) -> bool:
        return self.chance >= self.alert_threshold

    @property
    def chance(self) -> float:
        """Of being urgent, or of the project's first label."""
        return list(self.probabilities.values())[-1]

    @property
    def label(self) -> str:
        names, chances = zip(*self.probabilities.items(), strict=True)
        return names[decide(np.array([chances]), self.threshold)[0]]


def packed(ids: np.ndarray, names: Sequence[str], outcomes: np.ndarray) -> bytes:
    """Return a NumPy file with a row for each id, and a column for each outcome."""
    layout = np.dtype([(_ITEM, "<i8"), *((name, "<f4") for name in names)], align=True)
    table, stream = np.zeros(len(ids), layout), io.BytesIO()
    for name, column in zip((_ITEM, *names), (ids, *outcomes.T), strict=True):
        table[name] = column
    np.lib.format.write_array(stream, table, version=(3, 0))  # the one for names in any script
    return stream.getvalue()


def unpacked(content: bytes | memoryview) -> tuple[np.ndarray, np.ndarray]:
    table = np.load(io.BytesIO(content))
    return table[_ITEM], np.column_stack([table[name] for name in table.dtype.names[1:]])


def store(project: Project, content: bytes) -> str:
    """Return the name of a new file. None ever changes, so a reader may keep what it has read."""
    name = f"guesses-{uuid.uuid4().hex}.npy"
    default_storage.save(f"{home_of(project.pk)}/{name}", ContentFile(content))
    return name


@functools.lru_cache(maxsize=2)
def _mapped(name: str) -> np.ndarray:
    with storage.fetched(name) as path:
        return np.asarray(np.load(path, mmap_mode="r"))


def state_of(project: Project) -> ModelState:
    states = ModelState.objects.filter(project=project).select_related("active")
    return states.defer("active__held_out").first() or ModelState(project=project)


class Guesses:
    """The guesses as they stand now."""

    def __init__(self, project: Project) -> None:
        # Newcomers first: a refit drops their rows as it names its file.
        newcomers = Guess.objects.filter(project=project, probabilities__isnull=False)
        self._newcomers = dict(newcomers.values_list("item", "probabilities"))
        state = state_of(project)
        self._project, self.version = project, state.active
        self._table = np.zeros(0, [(_ITEM, "<i8")])
        try:
            if state.guesses:
                self._table = _mapped(f"{home_of(project.pk)}/{state.guesses}")
        except Exception:  # what people have called urgent must be shown all the same
            logger.exception("The guesses of project %s could not be read", project.pk)
            request_job(project.pk, Kind.FIT)
        self._ids = self._table[_ITEM]

    def of(self, item: int) -> Said | None:
        """Return None if there is no model, or it has not seen this message yet."""
        if not self.version:
            return None
        found, place = self._newcomers.get(item) or {}, self._ids.searchsorted(item)
        if not found and place < len(self._ids) and self._ids[place] == item:
            found = dict(zip(self._table.dtype.names or (), self._table[place].item(), strict=True))
        if not found.keys() >= set(self.version.outcomes):
            return None
        return Said.by(self.version, self._project, map(found.__getitem__, self.version.outcomes))
