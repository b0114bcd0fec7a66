"""Running a catalog method from files to an artifact, and loading what it made."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ml_core import artifacts
from ml_core.catalog.method import MODEL, Input, Method, Settings
from ml_core.catalog.methods import find_method
from ml_core.data.readers import RecordReader, read_labelled, read_records, read_trees
from ml_core.data.records import Record
from ml_core.data.tables import ReadOptions
from ml_core.data.trees.sentences import Sentence
from ml_core.data.votes import Vote, read_votes
from ml_core.errors import InputError
from ml_core.predictor import Result
from ml_core.progress import Progress, silent


def run(
    method: str,
    out: str | PathLike[str],
    *,
    read_options: ReadOptions | Mapping[Path, ReadOptions] | None = None,
    progress: Progress = silent,
    **arguments: Any,
) -> artifacts.Manifest:
    """Run a method and save its result. `arguments` are its input files and its settings.

    `read_options` are for all the files, or for each by its path.
    """
    declared = find_method(method)
    paths = {entry: arguments.pop(entry.name, None) for entry in declared.inputs}
    settings = checked_settings(declared, arguments)
    artifacts.check_vacant(Path(out))  # before the work, not after it
    inputs: dict[str, Any] = {}
    checksums = {}
    for entry, given in paths.items():
        files = given if isinstance(given, list | tuple) else [given] * bool(given)
        if entry.required and not files:
            raise InputError(f"{method} needs --{entry.name}: {entry.purpose}.")
        if entry.artifact and files:
            inputs[entry.name] = _earlier_result(declared, entry, given)
            checksums[entry.name] = artifacts.checksum(Path(given, artifacts.MANIFEST))
            continue
        for number, path in enumerate(files, start=1):
            options = (
                read_options[Path(path)] if isinstance(read_options, Mapping) else read_options
            )
            rows = read_input(declared, path, entry.labelled, options or ReadOptions())
            inputs.setdefault(entry.name, []).extend(rows)
            checksums[entry.name + f" {number}" * (number > 1)] = artifacts.checksum(Path(path))
    result = declared.function(**inputs, **settings.model_dump(), progress=progress)
    metrics = result.evaluate(inputs["dev"], progress) if "dev" in inputs else {}
    return save(result, out, method, settings, inputs=checksums, metrics=metrics)


def read_input(
    method: Method, path: str | PathLike[str], is_labelled: bool, options: ReadOptions
) -> list[Record] | list[Sentence] | list[Vote]:
    if method.reads == "votes":
        return read_votes(RecordReader(path, options))
    if method.reads == "trees":
        return read_trees(path, options)
    if is_labelled:
        return read_labelled(path, options)
    return read_records(path, replace(options, label_column=None))


def _earlier_result(method: Method, entry: Input, folder: str | PathLike[str]) -> Any:
    maker = method_of(folder)
    if not method.takes(entry, maker):
        raise InputError(f"{folder} was made by {maker.name}. --{entry.name} is {entry.purpose}.")
    return maker.result_class.read_files(Path(folder))


def checked_settings(method: Method, values: dict[str, Any]) -> Settings:
    try:
        return method.settings(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"setting {problem['loc'][0]}: {problem['msg'].lower()}.") from error


def save(
    result: Result, out: str | PathLike[str], method: str, settings: Settings, **facts: Any
) -> artifacts.Manifest:
    base_model, revision = result.base_model
    manifest = artifacts.Manifest(
        method=method,
        settings=settings.model_dump(exclude={"seed"}),
        seed=settings.seed,
        base_model=base_model,
        base_model_revision=revision,
        **facts,
    )
    with artifacts.writing(Path(out), manifest) as folder:
        result.write_files(folder)
    return artifacts.read_manifest(Path(out))


def method_of(folder: str | PathLike[str]) -> Method:
    return find_method(artifacts.read_manifest(Path(folder)).method)


def method_of_model(folder: str | PathLike[str]) -> Method:
    method = method_of(folder)
    if method.output != MODEL:
        raise InputError(f"{folder} holds a {method.output}. Give a folder that holds a model.")
    return method


def load(folder: str | PathLike[str]) -> Any:
    """Load the result of any method."""
    return method_of(folder).result_class.read_files(Path(folder))
