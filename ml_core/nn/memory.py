"""Going on with a smaller batch after a GPU has run out of memory."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

from ml_core.errors import InputError

Row = TypeVar("Row")
Result = TypeVar("Result")


def too_little_memory(what: str) -> InputError:
    return InputError(
        f"the GPU has too little memory for {what}. Choose a smaller encoder, or stop whatever "
        "else is using it."
    )


class Parts:
    """Cuts each batch into as many parts as it has so far taken to fit one."""

    def __init__(self) -> None:
        self.count = 1

    def run(self, work: Callable[[list[Sequence[Row]]], Result], batch: Sequence[Row]) -> Result:
        """`work` is given all the parts, and must be safe to begin again."""
        while True:
            size = math.ceil(len(batch) / self.count)
            try:
                return work([batch[start : start + size] for start in range(0, len(batch), size)])
            except torch.OutOfMemoryError:
                self.count *= 2  # the tensors are freed only once this block has ended
            torch.cuda.empty_cache()
            if size == 1:
                raise too_little_memory("even one text")

    def each(
        self, work: Callable[[Sequence[Row]], Sequence[Result]], batch: Sequence[Row]
    ) -> list[Result]:
        """For work that gives one result a row."""
        return self.run(lambda parts: [result for part in parts for result in work(part)], batch)
