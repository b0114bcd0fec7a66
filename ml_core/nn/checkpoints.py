"""Letting any method's training go on where it stopped, with no code in the method.

    with checkpoints.kept_by(keeper):
        runner.run("parser", ...)

A second run with the same keeper, inputs and settings ends as the first would have: on a CPU
exactly, and on a GPU as nearly as its kernels repeat themselves.
"""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Protocol

from safetensors.torch import load_file, save_file
from torch import Tensor

from ml_core import artifacts

_TENSORS, _FACTS = "state.safetensors", "state.json"


class Keeper(Protocol):
    """A method may train several times. `training` counts those from 0."""

    def is_due(self) -> bool: ...

    def new_folder(self, training: int) -> AbstractContextManager[Path]:
        """Yield a vacant path, and keep what is written there."""

    def folders(self, training: int) -> Iterator[AbstractContextManager[Path]]:
        """Yield those that were kept, the newest first."""


@dataclass(frozen=True)
class Checkpoints:
    """Those of one training."""

    keeper: Keeper
    training: int

    def save(self, tensors: dict[str, Tensor], facts: dict[str, Any]) -> None:
        manifest = artifacts.Manifest(method="checkpoint")
        with self.keeper.new_folder(self.training) as path, artifacts.writing(path, manifest) as to:
            save_file({name: t.cpu().contiguous() for name, t in tensors.items()}, to / _TENSORS)
            (to / _FACTS).write_text(json.dumps(facts))

    def latest(self) -> tuple[dict[str, Tensor], dict[str, Any]] | None:
        for kept in self.keeper.folders(self.training):
            with kept as folder:
                if not artifacts.is_whole(folder):  # its worker died while writing it
                    continue
                return load_file(folder / _TENSORS), json.loads((folder / _FACTS).read_text())
        return None


_trainings: ContextVar[Iterator[Checkpoints] | None] = ContextVar("trainings", default=None)


@contextmanager
def kept_by(keeper: Keeper) -> Iterator[None]:
    token = _trainings.set(Checkpoints(keeper, training) for training in count())
    try:
        yield
    finally:
        _trainings.reset(token)


def for_next_training() -> Checkpoints | None:
    trainings = _trainings.get()
    return next(trainings) if trainings else None
