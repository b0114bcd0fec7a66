"""Running several batches of inference side by side, each on its own share of the cores.

Torch spreads one batch over all of them, and each of its hundreds of steps then waits for the
slowest. That wastes most on small batches, and on a machine that has other work.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import torch

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_MOST_LANES = 4  # more would queue for the interpreter


class Lanes:
    """Together they use no more threads than torch was allowed when they were made."""

    def __init__(self, device: torch.device) -> None:
        self._threads = torch.get_num_threads()
        self._count = min(self._threads, _MOST_LANES) if device.type == "cpu" else 1
        self._pool = ThreadPoolExecutor(self._count, initializer=self._take_share)

    def _take_share(self) -> None:
        torch.get_num_threads()  # a thread's first call would undo the next
        torch.set_num_threads(self._threads // self._count)

    def map(self, run: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
        """Yield results in order. No batch starts while the caller is busy with one."""
        running: deque[Future[Result]] = deque()
        threads = torch.get_num_threads()
        try:
            for batch in batches:
                running.append(self._pool.submit(run, batch))
                if len(running) == self._count:
                    yield running.popleft().result()
            yield from (future.result() for future in running)
        finally:
            torch.set_num_threads(threads)  # a lane's share has become new threads' default
