"""The encode job: one slice of a project's texts, after which it asks for itself again.

Slices let the ranking appear early, and let projects take turns. A message that has just arrived
is scored between two batches of a slice.
"""

import time

import numpy as np
from django.db.models import QuerySet

from ml_core.catalog.encoders import NO_ENCODER
from ml_core.nn.hub import fetch
from webapp.jobs.attempts import Attempt
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import Item, Project, Use
from workers import vectors
from workers.score import give_way

_FIRST_SLICE = 128
_LARGEST_SLICE = 8192
_SECONDS_PER_SLICE = 20


_slice_sizes: dict[str, int] = {}  # how many texts each encoder has managed in that time


def run_encode(attempt: Attempt) -> None:
    project = attempt.job.project
    if project.encoder == NO_ENCODER:
        return
    done = vectors.encoded_ids(project)
    if len(done) == project.item_count + project.source_count:
        return
    waiting = _waiting_ids(project, done).tolist()
    give_way(attempt.job.worker)
    if not waiting:
        return
    if not len(done):
        fetch(project.encoder, progress=attempt.report)
    encoder = vectors.encoder_named(project.encoder)
    size = _slice_sizes.get(project.encoder, _FIRST_SLICE) if len(done) else _FIRST_SLICE
    texts = dict(Item.objects.filter(pk__in=waiting[:size]).values_list("pk", "text"))
    started = time.monotonic()
    encoded = encoder.encode(list(texts.values()), lambda *_: give_way(attempt.job.worker))
    fitting = len(texts) * _SECONDS_PER_SLICE / max(0.001, time.monotonic() - started)
    _slice_sizes[project.encoder] = int(np.clip(fitting, 16, _LARGEST_SLICE))
    tokens = encoder.count_unknown_tokens(list(texts.values()))
    with attempt.saving():
        vectors.store(project, np.array(list(texts)), encoded, tokens)
        request_job(project.pk, Kind.FIT)
        if len(waiting) > size:
            request_job(project.pk, Kind.ENCODE)


def _waiting_ids(project: Project, done: np.ndarray) -> np.ndarray:
    """Order what is left: informants' labels first, then source and pool in turn."""

    def left(items: QuerySet[Item]) -> np.ndarray:
        ids = np.fromiter(items.values_list("pk", flat=True), dtype=np.int64)
        return np.setdiff1d(ids, done)

    items = project.items.filter(use__in=vectors.MODELLED)
    labelled = left(items.filter(label__gt="", is_informants_label=True))
    # Newest first: in a crisis, the latest messages matter most.
    pool = left(items.exclude(use=Use.SOURCE))[::-1]
    # At random, since a source file may be sorted by label.
    source = np.random.default_rng(0).permutation(left(items.filter(use=Use.SOURCE)))
    turns = np.concatenate([np.arange(len(pool)), np.arange(len(source))]).argsort(kind="stable")
    rest = np.concatenate([pool, source])[turns]
    return np.concatenate([labelled, rest[~np.isin(rest, labelled)]])
