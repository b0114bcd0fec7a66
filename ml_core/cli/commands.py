"""What each command does. Results go to standard output, and all else to standard error.

Imports stand inside the commands, so that each pays only for what it uses.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import fields

from ml_core.data.files import format_of
from ml_core.data.readers import RecordReader
from ml_core.data.tables import ReadOptions
from ml_core.data.trees import conllu
from ml_core.data.trees.checks import Problem, checked
from ml_core.data.trees.sentences import Sentence
from ml_core.data.writers import delimited_chunks, write_records, write_sentences
from ml_core.errors import InputError

_FLAGS_SHOWN = 10


def methods(arguments: argparse.Namespace) -> None:
    from ml_core.catalog.methods import METHODS

    if arguments.json:
        print(json.dumps([method.describe() for method in METHODS.values()], indent=2))
        return
    width = max(map(len, METHODS))
    for method in METHODS.values():
        print(f"{method.name:{width}}  {method.purpose}")


def run(arguments: argparse.Namespace) -> None:
    from ml_core import runner
    from ml_core.catalog.methods import find_method
    from ml_core.cli.method_flags import parser_for
    from ml_core.cli.progress_bars import progress_bars

    flags = parser_for(find_method(arguments.method)).parse_args(arguments.flags)
    options = _read_options(flags)
    given = {name: value for name, value in vars(flags).items() if name not in vars(options)}
    with progress_bars() as progress:
        manifest = runner.run(arguments.method, read_options=options, progress=progress, **given)
    _print_scores(manifest.metrics)
    print(f"Saved to {flags.out}", file=sys.stderr)


def predict(arguments: argparse.Namespace) -> None:
    from ml_core import runner
    from ml_core.cli.progress_bars import progress_bars

    reader = RecordReader(arguments.file, _read_options(arguments))
    method = runner.method_of_model(arguments.model)
    # A fault late in the file must not leave half an answer. Votes are read whole anyway.
    for _ in () if method.reads == "votes" else reader:
        pass
    model = method.result_class.read_files(arguments.model)
    with progress_bars() as progress:
        sys.stdout.writelines(model.predict_file(reader, progress))
    _print_notes(reader)


def evaluate(arguments: argparse.Namespace) -> None:
    from ml_core import runner
    from ml_core.cli.progress_bars import progress_bars

    method = runner.method_of_model(arguments.model)
    records = runner.read_input(method, arguments.file, True, _read_options(arguments))
    model = method.result_class.read_files(arguments.model)
    try:
        with progress_bars() as progress:
            scores = model.evaluate(records, progress)
    except InputError as error:
        raise InputError(f"{arguments.file}, {error}") from error
    if arguments.json:
        print(json.dumps(scores))
    else:
        _print_scores(scores)


def simulate(arguments: argparse.Namespace) -> None:
    from ml_core.cli.progress_bars import progress_bars
    from ml_core.cli.simulations import label_steps, tree_steps

    is_trees = RecordReader(arguments.pool).holds_trees
    with progress_bars() as progress:
        replay = tree_steps if is_trees else label_steps
        steps = list(replay(arguments, _read_options(arguments), progress))
    if len(steps[-1]) == 1:
        needed = "some whole trees" if is_trees else "two different labels"
        raise InputError(
            f"no model could be trained. Give a pool with {needed}, and a budget that reaches them."
        )
    if arguments.json:
        print(json.dumps(steps))
        return
    columns = list(steps[-1])
    rows = ([_number(step[name]) if name in step else "" for name in columns] for step in steps)
    sys.stdout.writelines(delimited_chunks([columns, *rows], "\t"))


def convert(arguments: argparse.Namespace) -> None:
    reader = RecordReader(arguments.source, _read_options(arguments))
    if reader.holds_trees and format_of(arguments.target) == conllu.EXTENSION:
        write_sentences(_with_flags_printed(reader), arguments.target)
    else:
        write_records(reader, arguments.target)
        _print_notes(reader)


def _with_flags_printed(reader: RecordReader) -> Iterator[Sentence]:
    """Pass every sentence on. Once all are read, say which are not finished trees."""
    invalid: list[Problem] = []
    unfinished: list[Problem] = []
    for sentence, problems in checked(reader.sentences()):
        if problems:
            (unfinished if problems[0].is_gap else invalid).append(problems[0])
        yield sentence
    for kind, flagged in ("invalid", invalid), ("unfinished", unfinished):
        for problem in flagged[:_FLAGS_SHOWN]:
            print(reader.error_at(problem.line, problem.cause), file=sys.stderr)
        if flagged:
            print(
                f"{reader.name}: {kind} trees, kept as they are: {len(flagged):,}.", file=sys.stderr
            )


def _read_options(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        **{field.name: getattr(arguments, field.name) for field in fields(ReadOptions)}
    )


def _print_notes(reader: RecordReader) -> None:
    notes = reader.notes()
    for role in ("label", "text") if reader.roles else ():
        column = getattr(reader.roles, role)
        if column and column.casefold() != role and not getattr(reader.options, f"{role}_column"):
            notes.insert(0, f'Took "{column}" for the {role}.')
    for note in notes:
        print(f"{reader.name}: {note}", file=sys.stderr)


def _print_scores(scores: dict[str, float]) -> None:
    for name, value in scores.items():
        print(f"{name}\t{_number(value)}")


def _number(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.4f}"
