"""A treebank's slow jobs: fine-tuning the encoder, and the learning curve's early points."""

import uuid
from functools import partial
from pathlib import Path

import numpy as np

from ml_core import runner
from ml_core.catalog.encoders import NO_ENCODER
from ml_core.data.trees import conllu
from ml_core.errors import InputError
from ml_core.nn import checkpoints
from ml_core.parsing.training import TUNING_EPOCHS, train_parser
from webapp.config import storage
from webapp.jobs.attempts import Attempt
from webapp.jobs.checkpoints import JobKeeper
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.learning.curve import MIN_TEST_ITEMS
from webapp.treebank.models import ParserState, Tuning
from webapp.treebank.reports import Report
from webapp.treebank.tunings import activate
from workers import parser_reports, parsers
from workers.corpus import Corpus, sentences_of

_SHARES = (8, 4, 2)


def run_tune(attempt: Attempt) -> None:
    """Train the encoder and the network together. The result takes over if it wins on dev."""
    project = attempt.job.project
    state = ParserState.objects.filter(project=project, encoder=project.encoder).first()
    if not (state and state.weights) or project.encoder == NO_ENCODER:
        raise InputError("It needs a parser that reads an encoder. Retry once there is one.")
    rival = parsers.resumed_loop(state, state.encoder, state.tuning).parser
    corpus = Corpus(project)
    dev = sentences_of(corpus.dev())
    keeper = JobKeeper(attempt)
    with keeper.inputs(partial(_write_trees, corpus)) as folder, checkpoints.kept_by(keeper):
        tuned = train_parser(
            conllu.loads((folder / "train.conllu").read_text("utf-8")),
            conllu.loads((folder / "source.conllu").read_text("utf-8")),
            progress=attempt.report,
            start=None if state.tuning else rival,  # a network that suits the encoder as published
            encoder=project.encoder,
            fine_tune=True,
            epochs=TUNING_EPOCHS * (3 if state.tuning else 1),
        )
    tuning = Tuning(project=project, encoder=project.encoder, dev_count=len(dev))
    has_won = False
    if rival and len(dev) >= MIN_TEST_ITEMS:
        scores = (parser.evaluate(dev)["las"] for parser in (tuned, rival))
        tuning.las, tuning.rival_las = las, rival_las = tuple(scores)
        has_won = las > rival_las
    attempt.report("Saving", 1, 1)  # a cancelled job ends here, and leaves no files
    if has_won or tuning.las is None:
        tuning.folder = f"parsers/{uuid.uuid4().hex}"
        with storage.new_folder(tuning.folder) as folder:
            runner.save(tuned, folder, "parser", tuned.settings)
    with attempt.saving():
        tuning.save()
        if has_won:
            activate(tuning)


def _write_trees(corpus: Corpus, folder: Path) -> None:
    for name, entries in ("train", corpus.train), ("source", corpus.source):
        (folder / f"{name}.conllu").write_text(conllu.dumps(sentences_of(entries)), "utf-8")


def run_curve(attempt: Attempt) -> None:
    """Train on an eighth, a quarter and a half of the trees, as the loop would have met them."""
    project = attempt.job.project
    state = ParserState.objects.get(project=project)
    if not parser_reports.lacks_earlier_points(Report(**state.report)):
        return
    corpus = Corpus(project)
    loop = parsers.new_loop(state.encoder, None)  # a tuned encoder has seen all the trees
    groups = (corpus.train, corpus.source, corpus.test)
    train, source, test = loop.examples(*map(sentences_of, groups), progress=attempt.report)
    shuffled = [train[row] for row in np.random.default_rng(0).permutation(len(train))]
    heads = np.cumsum([example.head_count for example in shuffled])
    snapshots = []
    for share in _SHARES:
        count = int(heads.searchsorted(heads[-1] / share, "right"))
        loop.settle(shuffled[:count], source, attempt.report)
        if loop.parser and count:
            known = int(heads[count - 1])
            snapshots.append(
                parser_reports.snapshot_of(project, loop.parser, known, corpus.test, test)
            )
    if snapshots:
        with attempt.saving():
            project.snapshots.filter(heads__lte=snapshots[-1].heads).delete()
            for snapshot in snapshots:
                snapshot.save()
            request_job(project.pk, Kind.PARSE)
