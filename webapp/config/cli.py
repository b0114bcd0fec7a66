"""The `dragoman` command: the library's commands, plus those that run the site."""

import argparse
import ipaddress
import os
import sys
from pathlib import Path
from typing import Any

from ml_core import cli as library
from ml_core.errors import InputError


def main() -> None:
    parser, commands = library.build_parser()

    def add(name: str, handler: Any, purpose: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=purpose)
        command.add_argument("--data-dir", metavar="DIR", help="where projects and labels are kept")
        command.set_defaults(handler=handler)
        return command

    start = add("start", _start, "run the web server and its workers")
    web = add("web", _web, "run one web server, with no workers")
    for command in start, web:
        command.add_argument("--host", default="127.0.0.1", help="address to bind (%(default)s)")
        command.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    add("worker", _worker, "run workers, with no web server").add_argument(
        "--queues", nargs="+", default=[], metavar="QUEUE", help="by default, all of them"
    )
    add("backup", _back_up, "write the database and the files to FILE, even while running")
    add("restore", _restore, "make a new installation from a backup")
    for name in "backup", "restore":
        commands.choices[name].add_argument("file", type=Path, metavar="FILE")
    add("fetch", _fetch, "download models now, for use with no internet").add_argument(
        "models", nargs="*", metavar="MODEL", help="by default, those that leads may choose"
    )
    add("manage", _manage, "run a Django command, such as changepassword").add_argument(
        "command", nargs=argparse.REMAINDER
    )
    sys.exit(library.execute(parser, sys.argv[1:]))


def _start(arguments: argparse.Namespace, has_workers: bool = True) -> None:
    if arguments.host == "localhost":
        arguments.host = "127.0.0.1"
    try:
        is_loopback = ipaddress.ip_address(arguments.host).is_loopback
    except ValueError as error:
        raise InputError("--host takes an IP address, such as 127.0.0.1 or 0.0.0.0.") from error
    if not os.environ.get("DRAGOMAN_URL"):
        # Phones reach a laptop by whatever name or address their network gives it.
        hosts = f"localhost,[::1],127.0.0.1,{arguments.host}" if is_loopback else "*"
        os.environ.setdefault("DRAGOMAN_ALLOWED_HOSTS", hosts)
    os.environ["DRAGOMAN_HOST"] = arguments.host
    _set_up_django(arguments)
    from webapp.config.server import serve

    serve(arguments.host, arguments.port, has_workers)


def _web(arguments: argparse.Namespace) -> None:
    os.environ.setdefault("DRAGOMAN_LOGS", "json")
    _start(arguments, has_workers=False)


def _worker(arguments: argparse.Namespace) -> None:
    os.environ.setdefault("DRAGOMAN_LOGS", "json")
    _set_up_django(arguments)
    from webapp.operations.worker_host import run_workers

    run_workers(" ".join(arguments.queues).replace(",", " ").split())


def _back_up(arguments: argparse.Namespace) -> None:
    _set_up_django(arguments)
    from ml_core.cli.progress_bars import progress_bars
    from webapp.operations.backups import back_up

    with progress_bars() as progress:
        manifest = back_up(arguments.file, progress)
    print(f"Wrote {arguments.file} ({manifest.summary}).")


def _restore(arguments: argparse.Namespace) -> None:
    _set_up_django(arguments)
    from ml_core.cli.progress_bars import progress_bars
    from webapp.operations.restoring import restore

    with progress_bars() as progress:
        manifest = restore(arguments.file, progress)
    print(f"Restored the backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC ({manifest.summary}).")


def _fetch(arguments: argparse.Namespace) -> None:
    from ml_core.catalog.encoders import NO_ENCODER
    from ml_core.cli.progress_bars import progress_bars
    from ml_core.nn.hub import fetch
    from webapp.config.deployment import encoders

    for name in arguments.models or encoders():
        if name != NO_ENCODER:
            with progress_bars() as progress:
                folder = fetch(name, progress=progress)
            print(f"{name}\t{folder}")


def _manage(arguments: argparse.Namespace) -> None:
    _set_up_django(arguments)
    from django.core.management import execute_from_command_line

    execute_from_command_line(["dragoman manage", *arguments.command])


def _set_up_django(arguments: argparse.Namespace) -> None:
    import django

    if arguments.data_dir:
        os.environ["DRAGOMAN_DATA_DIR"] = arguments.data_dir
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.config.settings"
    django.setup()


if __name__ == "__main__":
    main()
