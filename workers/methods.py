"""The run job: any catalog method, on files that the site itself has written."""

import gc
import shutil
import time
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from ml_core import runner
from ml_core.artifacts import Manifest
from ml_core.catalog.encoders import NO_ENCODER
from ml_core.catalog.method import Input
from ml_core.data.tables import ReadOptions
from ml_core.errors import InputError
from webapp.jobs.attempts import Attempt, SupersededError, cause_of
from webapp.methods.models import Ending, Given, Run
from workers import vectors
from workers.parts import write_part

_LINES_A_STAGE = 10
_MOST_LINES = 1000


class _Log:
    """Passes progress on to the job, and keeps a line for each tenth of a stage."""

    def __init__(self, run: Run, attempt: Attempt) -> None:
        self._row, self._attempt = Run.objects.filter(pk=run.pk), attempt
        self.job = attempt.job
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
    for leftover in run.result, *run.path.glob("parts-*"):  # of a killed worker
        shutil.rmtree(leftover, ignore_errors=True)
    run.path.mkdir(parents=True, exist_ok=True)
    try:
        _work(run, _Log(run, attempt))
        with attempt.saving():
            run.save(update_fields=["ending", "cause", "metrics"])
    finally:
        _tidy(run)


def _work(run: Run, log: _Log) -> None:
    titles: dict[str, str] = {}  # what to call each file in a message
    try:
        with TemporaryDirectory(dir=run.path, prefix="parts-", ignore_cleanup_errors=True) as name:
            run.metrics = _run_in(Path(name), run, log, titles).metrics
        run.ending = Ending.DONE
    except SupersededError:
        raise
    except Exception as error:
        run.ending, run.cause = Ending.FAILED, cause_of(log.job, error)
        for path, title in titles.items():
            run.cause = run.cause.replace(path, title)
    log.say(run.cause or "Done")


def _run_in(scratch: Path, run: Run, log: _Log, titles: dict[str, str]) -> Manifest:
    paths: dict[str, Path | list[Path]] = {}
    options = {}
    for entry in run.declared.inputs:
        found = []
        for given in run.inputs.get(entry.name, []):
            log.say(f"Reading {entry.name}: {given['title']}")
            found.append(path := _path_of(run, entry, given, scratch))
            titles[str(path)] = given["title"]
            options[path] = ReadOptions(**run.options if "file" in given else {})
        paths[entry.name] = found[0] if found and not entry.many else found
    log.say(f"Running {run.method}")
    may_encode = run.declared.reads == "records" and run.settings.get("encoder") != NO_ENCODER
    with vectors.lent(run.project, scratch) if may_encode and run.reads_project else nullcontext():
        return runner.run(
            run.method, run.result, read_options=options, progress=log, **paths, **run.settings
        )


def _path_of(run: Run, entry: Input, given: Given, scratch: Path) -> Path:
    if "file" in given:
        return run.uploads / given["file"]
    if "part" in given:
        return write_part(run.project, given["part"], scratch / entry.name)
    if not (earlier := run.project.runs.filter(pk=given["run"]).first()):
        raise InputError(f"{given['title']} has been deleted.")
    return earlier.result if entry.artifact else earlier.rows_file


def _tidy(run: Run) -> None:
    """Uploads stay only while the run may yet be tried again."""
    ending = Run.objects.filter(pk=run.pk).values_list("ending", flat=True).first()
    if ending != "":
        shutil.rmtree(run.uploads if ending == Ending.DONE else run.path, ignore_errors=True)
    gc.collect()  # a network's tensors, before this worker idles for days
