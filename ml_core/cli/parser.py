"""The command line's grammar, and how its failures are shown."""

import argparse
import os
import pkgutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.catalog.strategies import DEFAULT_STRATEGY, STRATEGIES
from ml_core.errors import InputError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


class OneFile(argparse.Action):
    """Refuse a repeated flag, whose first file would otherwise be dropped in silence."""

    def __call__(
        self, parser: argparse.ArgumentParser, found: Any, path: Any, flag: str | None = None
    ) -> None:
        if getattr(found, self.dest):
            parser.error(f"{flag} takes one file")
        setattr(found, self.dest, path)


def build_parser() -> tuple[Parser, Any]:
    """Return the parser, and the object that adds further commands to it."""
    parser = Parser(prog="dragoman", description="Learn from few labels, in any language.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, purpose: str, **options: Any) -> Parser:
        added = commands.add_parser(name, help=purpose, description=purpose, **options)
        added.set_defaults(handler=_when_called(name))
        return added

    methods = command("methods", "list the catalog of methods")
    methods.add_argument("--json", action="store_true", help="with their inputs and settings")

    run = command("run", "run a method, and save its result in a folder")
    run.add_argument("method", help="a name from `dragoman methods`")
    run.add_argument("flags", nargs=argparse.REMAINDER, help="see `dragoman run METHOD --help`")

    predict = command("predict", "label a file with a saved model, as TSV or CoNLL-U")
    evaluate = command("evaluate", "score a saved model on a labelled file")
    for each in predict, evaluate:
        each.add_argument("model", type=Path, metavar="DIR", help="a folder from `dragoman run`")
        each.add_argument("file", metavar="FILE")
    evaluate.add_argument("--json", action="store_true", help="print one JSON object")

    simulate = command("simulate", "replay the labelling loop against known labels")
    _add_simulation_flags(simulate)

    convert = command("convert", "rewrite a file in another format, chosen by extension")
    convert.add_argument("source", metavar="IN")
    convert.add_argument("target", metavar="OUT")

    for each in predict, evaluate, simulate, convert:
        add_reading_flags(each)
    return parser, commands


def _add_simulation_flags(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "--pool",
        required=True,
        action=OneFile,
        metavar="FILE",
        help="its labels or trees stand in for informants",
    )
    add(
        "--test",
        required=True,
        action=OneFile,
        metavar="FILE",
        help="labelled texts or trees to score on",
    )
    add(
        "--train",
        action=OneFile,
        metavar="FILE",
        help="labelled texts or trees, in any language, to start from",
    )
    add("--strategy", choices=STRATEGIES, default=DEFAULT_STRATEGY, help="default: %(default)s")
    add("--budget", type=_at_least(0), help="what to spend (default: 400 labels, or 4,000 heads)")
    add("--batch", type=_at_least(1), help="between refits (default: 10 labels, or 500 heads)")
    add("--quick", action="store_true", help="for trees: ask about doubtful words alone")
    add("--encoder", default=DEFAULT_ENCODER, help='a hub name, a folder or "none"')
    add("--no-starter", dest="starter", action="store_false", help="leave out the starter model")
    add("--order", nargs="+", default=[], metavar="LABEL", help="labels from lowest to highest")
    add("--seed", type=_at_least(0), default=0)
    add("--json", action="store_true", help="print one JSON list in place of TSV")


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("corrections to how files are read").add_argument
    add("--text-column", metavar="NAME")
    add("--id-column", metavar="NAME", help='"" for none')
    add("--label-column", metavar="NAME", help='"" for none')
    add("--header", action=argparse.BooleanOptionalAction, help="the first row names the columns")
    add("--encoding", metavar="NAME", help="such as windows-1251")
    add("--sheet", metavar="NAME", help="of a workbook")


def _at_least(lowest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < lowest:
            raise argparse.ArgumentTypeError(f"give {lowest} or more")
        return int(text)

    return number


def _when_called(name: str) -> Callable[[argparse.Namespace], None]:
    """Import a command's code only when it runs, so that `--help` is instant."""
    return lambda arguments: pkgutil.resolve_name(f"ml_core.cli.commands:{name}")(arguments)


def execute(parser: Parser, command_line: Sequence[str]) -> int:
    """Run a command and return its exit status."""
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    arguments = parser.parse_args(command_line or ["--help"])
    try:
        arguments.handler(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # a reader such as `head` has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        cause = str(error)
        if isinstance(error, OSError) and error.filename:
            cause = f"{error.filename}: {error.strerror}."
        print(f"dragoman: {' '.join(cause.splitlines())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
