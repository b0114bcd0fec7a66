#!/usr/bin/env python3
"""Run Dragoman from a checkout, with nothing installed but Python.

python manage.py start      the web server and its workers
python manage.py test       the tests; further arguments go to pytest
python manage.py COMMAND    web, worker, backup, restore, fetch, or any of Django's own
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OUR_COMMANDS = ("start", "web", "worker", "backup", "restore", "fetch")


def install(with_dev_tools: bool) -> None:
    """Make .venv, and install into it whenever the requirements have changed."""
    requirements = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    checksum = hashlib.sha256(b"".join([*requirements, bytes(ROOT)])).hexdigest()[:16]
    stamp = ENVIRONMENT / f"installed-{checksum}"
    dev_stamp = stamp.with_suffix(".dev")
    if dev_stamp.exists() or (stamp.exists() and not with_dev_tools):
        return
    print("Installing into .venv. The first time takes a few minutes.", file=sys.stderr)
    target = ".[dev]" if with_dev_tools else "."
    pip = [str(PYTHON), "-m", "pip", "install", "-c", "constraints.txt", "-e"]
    for command in [sys.executable, "-m", "venv", str(ENVIRONMENT)], [*pip, target]:
        if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode:
            sys.exit("The installation failed, for the reason above. Cure it and run this again.")
    for outdated in ENVIRONMENT.glob("installed-*"):
        outdated.unlink()
    (dev_stamp if with_dev_tools else stamp).touch()


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs on whatever Python is there
        sys.exit("Dragoman needs Python 3.11 or later.")
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__)
        return
    install(with_dev_tools=arguments[0] == "test")
    if arguments[0] == "test":
        os.chdir(ROOT)
        for threads in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS":
            os.environ.setdefault(threads, "1")  # the tests' models are tiny, and idle threads spin
        command = [str(PYTHON), "-m", "pytest", *arguments[1:]]
    else:
        os.environ.setdefault("DRAGOMAN_DATA_DIR", str(ROOT / "dragoman-data"))
        prefix = [] if arguments[0] in OUR_COMMANDS else ["manage"]
        command = [str(PYTHON), "-m", "webapp.config.cli", *prefix, *arguments]
    if os.name == "nt":  # Windows has no exec that keeps the console
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
