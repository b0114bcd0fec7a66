"""The `dragoman` command: the library's commands, plus those that run the site."""

import argparse
import ipaddress
import os
import sys

from ml_core import cli as library
from ml_core.errors import InputError


def main() -> None:
    parser, commands = library.build_parser()

    start = commands.add_parser("start", help="run the web server and its workers")
    start.add_argument("--host", default="127.0.0.1", help="address to bind (default: %(default)s)")
    start.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    start.set_defaults(handler=_start)

    manage = commands.add_parser("manage", help="run a Django command, such as changepassword")
    manage.add_argument("command", nargs=argparse.REMAINDER)
    manage.set_defaults(handler=_manage)

    for command in start, manage:
        command.add_argument("--data-dir", metavar="DIR", help="where projects and labels are kept")
    sys.exit(library.execute(parser, sys.argv[1:]))


def _start(arguments: argparse.Namespace) -> None:
    if arguments.host == "localhost":
        arguments.host = "127.0.0.1"
    try:
        is_loopback = ipaddress.ip_address(arguments.host).is_loopback
    except ValueError as error:
        raise InputError("--host takes an IP address, such as 127.0.0.1 or 0.0.0.0.") from error
    # Phones reach a laptop by whatever name or address their network gives it.
    hosts = f"localhost,[::1],127.0.0.1,{arguments.host}" if is_loopback else "*"
    os.environ.setdefault("DRAGOMAN_ALLOWED_HOSTS", hosts)
    os.environ["DRAGOMAN_HOST"] = arguments.host
    _set_up_django(arguments.data_dir)
    from webapp.config.server import serve

    serve(arguments.host, arguments.port)


def _manage(arguments: argparse.Namespace) -> None:
    _set_up_django(arguments.data_dir)
    from django.core.management import execute_from_command_line

    execute_from_command_line(["dragoman manage", *arguments.command])


def _set_up_django(data_dir: str | None) -> None:
    import django

    if data_dir:
        os.environ["DRAGOMAN_DATA_DIR"] = data_dir
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.config.settings"
    django.setup()


if __name__ == "__main__":
    main()
