"""The one loop for every method that is trained by gradient."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from ml_core.nn import checkpoints
from ml_core.nn.loading import device, half_precision, mixed_precision
from ml_core.nn.memory import Parts, too_little_memory
from ml_core.progress import Progress, silent

_WARM_UP = 0.03  # of all the steps
_LARGEST_GRADIENT = 5.0


class Objective(Protocol):
    model: nn.Module

    def parameter_groups(self) -> list[dict[str, Any]]:
        """Return what to train, as torch's optimisers take it, each group with its `lr`."""

    def batches(self, random: np.random.Generator) -> Sequence[Any]:
        """Return one epoch."""

    def loss(self, batch: Any) -> Tensor:
        """A batch is a sequence of rows. The losses of its slices must add up to its own."""

    def dev_score(self) -> float | None:
        """Higher is better. None when there is nothing to score on."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    checks: int = 10  # dev scores over the whole run
    patience: int = 4  # checks with no gain before it stops


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Fix torch's randomness for a block, and leave the caller's as it was."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


@dataclass
class _Position:
    """Where a training stands, beside its tensors."""

    random: dict[str, Any]  # the generator's state at the start of the epoch
    epoch: int = 0
    step: int = 0  # the next one
    best_score: float = -math.inf
    idle_checks: int = 0


class _Training:
    def __init__(self, objective: Objective, schedule: Schedule, seed: int) -> None:
        self.objective, self.schedule = objective, schedule
        self.random = np.random.default_rng(seed)
        objective.model.to(device())
        groups = objective.parameter_groups()
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.95), fused=True)
        self.trained = [parameter for group in groups for parameter in group["params"]]
        self.peak_rates = [group["lr"] for group in groups]
        self.scaler = torch.amp.GradScaler(enabled=half_precision() is torch.float16)
        self.parts, self.best_weights = Parts(), list[Tensor]()
        self.at = _Position(dict(self.random.bit_generator.state))
        self.plan = repr((schedule, seed, self.peak_rates, [p.shape for p in self.trained]))

    def step(self, batch: Sequence[Any], elapsed: float) -> None:
        for group, peak in zip(self.optimiser.param_groups, self.peak_rates, strict=True):
            group["lr"] = peak * min(elapsed / _WARM_UP, 1 - elapsed)
        self.parts.run(self._find_gradients, batch)
        self.scaler.unscale_(self.optimiser)
        nn.utils.clip_grad_norm_(self.trained, _LARGEST_GRADIENT, foreach=True)
        try:
            self.scaler.step(self.optimiser)  # the first makes room for its moments
        except torch.OutOfMemoryError as error:
            raise too_little_memory("this model") from error
        self.scaler.update()
        self.at.step += 1

    def _find_gradients(self, parts: list[Sequence[Any]]) -> None:
        self.optimiser.zero_grad()
        for part in parts:
            with mixed_precision():
                loss = self.objective.loss(part)
            self.scaler.scale(loss).backward()

    def end_epoch(self) -> bool:
        """Return False if it has stopped improving."""
        at, schedule = self.at, self.schedule
        self.objective.model.eval()
        at.epoch, at.step, at.random = at.epoch + 1, 0, dict(self.random.bit_generator.state)
        is_checked = (schedule.epochs - at.epoch) % math.ceil(
            schedule.epochs / schedule.checks
        ) == 0
        if is_checked and (score := self.objective.dev_score()) is not None:
            at.idle_checks = 0 if score >= at.best_score else at.idle_checks + 1
            if not at.idle_checks:
                at.best_score = score
                self.best_weights = [p.detach().to("cpu", copy=True) for p in self.trained]
        return at.idle_checks < schedule.patience

    def state(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        tensors = {f"model/{place}": p.detach() for place, p in enumerate(self.trained)}
        tensors |= {f"best/{place}": weights for place, weights in enumerate(self.best_weights)}
        for place, moments in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{place}/{name}": value for name, value in moments.items()}
        tensors["random"] = torch.get_rng_state()
        if device().type == "cuda":
            tensors["cuda-random"] = torch.cuda.get_rng_state()
        return tensors, {"plan": self.plan, "at": vars(self.at), "scaler": self.scaler.state_dict()}

    def resume(self, tensors: dict[str, Tensor], facts: dict[str, Any]) -> None:
        if facts["plan"] != self.plan:
            return
        self.at, moments = _Position(**facts["at"]), defaultdict[int, dict[str, Tensor]](dict)
        self.random.bit_generator.state = self.at.random
        torch.set_rng_state(tensors["random"])
        if "cuda-random" in tensors and device().type == "cuda":
            torch.cuda.set_rng_state(tensors["cuda-random"])
        if facts["scaler"]:
            self.scaler.load_state_dict(facts["scaler"])
        for place, parameter in enumerate(self.trained):
            parameter.data.copy_(tensors[f"model/{place}"])
            if f"best/{place}" in tensors:
                self.best_weights.append(tensors[f"best/{place}"])
        for kind, *path in (name.split("/") for name in tensors):
            if kind == "optimiser":
                moments[int(path[0])][path[1]] = tensors["/".join([kind, *path])].clone()
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": dict(moments)})


def train(objective: Objective, schedule: Schedule, seed: int, progress: Progress = silent) -> None:
    """Leave the model with its best weights on dev, or else its last.

    `progress` is called at every step, and cancels the run by raising.
    """
    training, kept = _Training(objective, schedule, seed), checkpoints.for_next_training()
    with seeded(seed):
        if kept and (latest := kept.latest()):
            training.resume(*latest)
        for epoch in range(training.at.epoch, schedule.epochs):
            objective.model.train()
            batches = objective.batches(training.random)
            for step in range(training.at.step, len(batches)):
                elapsed = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
                training.step(batches[step], elapsed)
                progress("Training", epoch, schedule.epochs)
                if kept and kept.keeper.is_due():
                    kept.save(*training.state())
            if not training.end_epoch():
                break
    for parameter, weights in zip(training.trained, training.best_weights, strict=False):
        parameter.data.copy_(weights)
    progress("Training", schedule.epochs, schedule.epochs)
