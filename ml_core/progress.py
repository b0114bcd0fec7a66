"""How long work tells its caller where it stands."""

from collections.abc import Callable

# Called with what is being done, the units finished, and the units in all (0 when unknown).
Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""
