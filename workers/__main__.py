"""Run the worker of one queue, as `dragoman start` does: python -m workers QUEUE NAME"""

import os
import sys
import threading

import django

from ml_core.data.limits import cap_memory

# Labelling comes first, then new messages and a fresh ranking.
_NICENESS = {"files": 5, "fast": 5, "encode": 5, "exports": 10, "parse": 10, "slow": 19}


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main(queue: str, name: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS[queue])
    if queue == "files":
        cap_memory()
    # Idle threads would otherwise spin, on cores that the other processes need.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.config.settings")
    django.setup()
    from workers.app import work

    work(queue, name)


if __name__ == "__main__":
    main(*sys.argv[1:])
