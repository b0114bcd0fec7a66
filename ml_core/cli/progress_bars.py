"""Progress as a bar on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from ml_core.progress import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Show one bar at a time, on a terminal and nowhere else."""
    with tqdm(disable=None, leave=False, delay=0.5) as bar:

        def show(stage: str, done: int, total: int) -> None:
            if bar.disable:
                return
            if (bar.desc, bar.total) != (stage, total) or done < bar.n:
                bar.desc = stage
                bar.reset(total)
            bar.update(done - bar.n)

        yield show
