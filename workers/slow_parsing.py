"""A treebank's slow jobs: fine-tuning the encoder, and the learning curve's early points."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ml_core import runner
from ml_core.catalog.encoders import NO_ENCODER
from ml_core.errors import InputError
from ml_core.parsing.training import TUNING_EPOCHS, train_parser
from webapp.jobs.attempts import Attempt
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.learning.curve import MIN_TEST_ITEMS
from webapp.treebank.models import ParserState, Tuning
from webapp.treebank.reports import Report
from webapp.treebank.tunings import activate
from workers import parser_reports, parsers
from workers.corpus import Corpus, sentences_of

_SHARES = (8, 4, 2)


@contextmanager
def _memory_given_back() -> Iterator[None]:
    try:
        yield
    finally:
        parsers.frozen_encoder.cache_clear()  # this worker's next job may be days away


@_memory_given_back()
def run_tune(attempt: Attempt) -> None:
    """Train the encoder and the network together. The result takes over if it wins on dev."""
    project = attempt.job.project
    state = ParserState.objects.filter(project=project, encoder=project.encoder).first()
    if not (state and state.weights) or project.encoder == NO_ENCODER:
        raise InputError("It needs a parser that reads an encoder. Retry once there is one.")
    rival = parsers.resumed_loop(state, state.encoder, state.tuning).parser
    corpus = Corpus(project)
    dev = sentences_of(corpus.dev())
    tuned = train_parser(
        sentences_of(corpus.train),
        sentences_of(corpus.source),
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
        runner.save(tuned, parsers.folder_of(tuning), "parser", tuned.settings)
    with attempt.saving():
        tuning.save()
        if has_won:
            activate(tuning)


@_memory_given_back()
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
