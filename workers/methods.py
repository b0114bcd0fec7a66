"""The run job: any catalog method, on files that the site itself has written."""

import time
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from ml_core import runner
from ml_core.catalog.encoders import NO_ENCODER
from ml_core.catalog.method import Input
from ml_core.data.tables import ReadOptions
from ml_core.errors import InputError
from ml_core.nn import checkpoints
from webapp.config import storage
from webapp.config.scratch import scratch_folder
from webapp.jobs.attempts import INTERRUPTIONS, Attempt, cause_of
from webapp.jobs.checkpoints import JobKeeper
from webapp.methods.models import Ending, Given, Run
from workers import vectors
from workers.parts import write_part

_LINES_A_STAGE = 10
_MOST_LINES = 1000


class _Log:
    """Passes progress on to the job, and keeps a line for each tenth of a stage."""

    def __init__(self, run: Run, attempt: Attempt) -> None:
        self._row, self._attempt = Run.objects.filter(pk=run.pk), attempt
        self._started, self._step = time.monotonic(), ("", 0)
        self._lines = run.log.splitlines()

    def say(self, words: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        self._lines = [*self._lines[1 - _MOST_LINES :], f"{minutes:3}:{seconds:02}  {words}"]
        with self._attempt.saving():
            self._row.update(log="\n".join(self._lines))

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._attempt.report(stage, done, total)
        step = stage, _LINES_A_STAGE * done // total if total else 0
        if step != self._step:
            self._step = step
            self.say(f"{stage}: {done:,} of {total:,}" if total else stage)


def run_method(attempt: Attempt) -> None:
    run = Run.objects.get(pk=attempt.job.subject)
    if run.ending:
        return
    storage.delete_folder(run.result)  # of a killed worker
    try:
        _work(run, attempt)
        with attempt.saving():
            run.save(update_fields=["ending", "cause", "metrics"])
    finally:
        _tidy(run)


def _work(run: Run, attempt: Attempt) -> None:
    log, keeper = _Log(run, attempt), JobKeeper(attempt)
    if attempt.job.attempt > 1:
        log.say("Taken up again, from its last checkpoint if it has one")
    titles: dict[str, str] = {}  # what to call each file in a message
    try:
        with ExitStack() as held, checkpoints.kept_by(keeper):
            parts = held.enter_context(keeper.inputs(partial(_write_parts, run)))
            paths, options = _fetch_inputs(run, parts, held, log, titles)
            log.say(f"Running {run.method}")
            reads_texts = run.declared.reads == "records" and run.reads_project
            if reads_texts and run.settings.get("encoder") != NO_ENCODER:
                held.enter_context(vectors.lent(run.project, held.enter_context(scratch_folder())))
            with storage.new_folder(run.result) as out:
                run.metrics = runner.run(
                    run.method, out, read_options=options, progress=log, **paths, **run.settings
                ).metrics
        run.ending = Ending.DONE
    except INTERRUPTIONS:
        raise
    except Exception as error:
        run.ending, run.cause = Ending.FAILED, cause_of(attempt.job, error)
        for path, title in titles.items():
            run.cause = run.cause.replace(path, title)
    log.say(run.cause or "Done")


def _write_parts(run: Run, folder: Path) -> None:
    for name, sources in run.inputs.items():
        for part in (given["part"] for given in sources if "part" in given):
            write_part(run.project, part, folder / f"{name}-{part}")


def _fetch_inputs(
    run: Run, parts: Path, held: ExitStack, log: _Log, titles: dict[str, str]
) -> tuple[dict[str, Any], dict[Path, ReadOptions]]:
    paths: dict[str, Path | list[Path]] = {}
    options = {}
    for entry in run.declared.inputs:
        found = []
        for given in run.inputs.get(entry.name, []):
            log.say(f"Reading {entry.name}: {given['title']}")
            found.append(path := held.enter_context(_fetched(run, entry, given, parts)))
            titles[str(path)] = given["title"]
            options[path] = ReadOptions(**run.options if "file" in given else {})
        paths[entry.name] = found[0] if found and not entry.many else found
    return paths, options


def _fetched(run: Run, entry: Input, given: Given, parts: Path) -> AbstractContextManager[Path]:
    if "file" in given:
        return storage.fetched(f"{run.uploads}/{given['file']}")
    if "part" in given:
        return nullcontext(next(parts.glob(f"{entry.name}-{given['part']}.*")))
    if not (earlier := run.project.runs.filter(pk=given["run"]).first()):
        raise InputError(f"{given['title']} has been deleted.")
    if entry.artifact:
        return storage.fetched_folder(earlier.result)
    return storage.fetched(earlier.rows_file)


def _tidy(run: Run) -> None:
    """Uploads stay only while the run may yet be tried again."""
    ending = Run.objects.filter(pk=run.pk).values_list("ending", flat=True).first()
    if ending != "":
        storage.delete_folder(run.uploads if ending == Ending.DONE else run.home)
