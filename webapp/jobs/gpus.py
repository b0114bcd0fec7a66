"""Finding this machine's GPUs without loading torch, and sharing them among its workers."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from itertools import cycle

# These keep an encoder loaded and run for seconds, so they can share a card.
_SHARING = ("encode", "parse")


def visible() -> list[str]:
    """Return what CUDA_VISIBLE_DEVICES may call each."""
    if not (program := shutil.which("nvidia-smi")):
        return []
    command = [program, "--query-gpu=uuid", "--format=csv,noheader"]
    listed = subprocess.run(command, capture_output=True, text=True, timeout=60)
    found = listed.stdout.split() if listed.returncode == 0 else []
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
    if chosen is None or not found:
        return found
    return [name for name in chosen.replace(",", " ").split() if not name.startswith("-")]


def prefix(queue: str) -> str:
    """Return how the name of a worker with a GPU begins."""
    return f"{queue}-gpu-"


def placements(queues: Iterable[str]) -> list[tuple[str, str]]:
    """Return a queue and a GPU, or "" for none, for each worker to start."""
    gpus = visible() or [""]
    shared, placed = cycle(reversed(gpus)), []
    for queue in queues:
        own = gpus if queue == "slow" else [next(shared) if queue in _SHARING else ""]
        placed += [(queue, gpu) for gpu in own]
    return placed
