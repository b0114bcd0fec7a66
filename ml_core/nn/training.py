"""The one loop for every method that is trained by gradient."""

import copy
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from ml_core.nn.loading import device
from ml_core.progress import Progress, silent

_WARM_UP = 0.03  # of all the steps
_LARGEST_GRADIENT = 5.0


class Objective(Protocol):
    model: nn.Module

    def parameter_groups(self) -> list[dict[str, Any]]:
        """Return what to train, as torch's optimisers take it, each group with its `lr`."""

    def batches(self, random: np.random.Generator) -> Sequence[Any]:
        """Return one epoch."""

    def loss(self, batch: Any) -> Tensor: ...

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


def train(objective: Objective, schedule: Schedule, seed: int, progress: Progress = silent) -> None:
    """Leave the model with its best weights on dev, or else its last.

    `progress` is called at every step, and cancels the run by raising.
    """
    model, random = objective.model.to(device()), np.random.default_rng(seed)
    optimiser = torch.optim.AdamW(objective.parameter_groups(), betas=(0.9, 0.95), fused=True)
    trained = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    peak_rates = [group["lr"] for group in optimiser.param_groups]
    best_score, best_weights, idle_checks = -math.inf, None, 0
    with seeded(seed):
        for epoch in range(schedule.epochs):
            model.train()
            batches = objective.batches(random)
            for step, batch in enumerate(batches):
                elapsed = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
                for group, peak in zip(optimiser.param_groups, peak_rates, strict=True):
                    group["lr"] = peak * min(elapsed / _WARM_UP, 1 - elapsed)
                with _mixed_precision():
                    loss = objective.loss(batch)
                optimiser.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(trained, _LARGEST_GRADIENT, foreach=True)
                optimiser.step()
                progress("Training", epoch, schedule.epochs)
            model.eval()
            if (schedule.epochs - 1 - epoch) % math.ceil(schedule.epochs / schedule.checks):
                continue
            if (score := objective.dev_score()) is None:
                continue
            idle_checks = 0 if score >= best_score else idle_checks + 1
            if not idle_checks:
                best_score, best_weights = score, copy.deepcopy([p.data for p in trained])
            elif idle_checks >= schedule.patience:
                break
    if best_weights:
        for parameter, weights in zip(trained, best_weights, strict=True):
            parameter.data = weights
    progress("Training", schedule.epochs, schedule.epochs)


def _mixed_precision() -> torch.autocast:
    is_supported = torch.cuda.is_available() and torch.cuda.is_bf16_supported()
    return torch.autocast(device().type, torch.bfloat16, enabled=is_supported)
