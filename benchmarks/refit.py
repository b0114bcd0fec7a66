"""CPU seconds to refit on 2,000 labels and choose a diverse batch of 50, beside modAL."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from modAL.batch import uncertainty_batch_sampling
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks import report
from ml_core.active.loop import Loop
from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.classify.features import Features
from ml_core.classify.featurizer import Featurizer
from ml_core.classify.starter import starter_for
from ml_core.data.labels import URGENCY
from ml_core.data.readers import read_labelled

LABELS, BATCH = 2000, 50
LARGEST_FOR_MODAL = 10_000  # it compares every pair of texts


def grown(real: Features, size: int) -> Features:
    """Repeat real texts up to a size, with some noise on each vector."""
    pool = real[np.arange(size) % len(real)]
    noise = np.random.default_rng(0).standard_normal(pool.vectors.shape, dtype=np.float32)
    return Features.of(pool.ngrams, pool.vectors + noise / 200)


def modal_seconds(pool: Features, labels: list[str]) -> float:
    started = time.process_time()
    model = LogisticRegression().fit(pool.vectors[:LABELS], labels)
    model.X_training, model.on_transformed = pool.vectors[:LABELS], False
    uncertainty_batch_sampling(model, pool.vectors[LABELS:], BATCH)
    return time.process_time() - started


def seconds(loop: Loop, labels: list[str], strategy: str) -> float:
    started = time.process_time()
    loop.choose(loop.refit(dict(enumerate(URGENCY.spans(labels)))), strategy, BATCH)
    return time.process_time() - started


def measure(data: Path) -> Iterator[list[object]]:
    records = read_labelled(data / "urgency/haiti/pool.ht.tsv")
    real = Featurizer(DEFAULT_ENCODER).fit([record.text for record in records])
    labels = [record.label or "" for record in records[:LABELS]]
    with threadpool_limits(1):  # as in a worker
        for size in 10_000, 100_000:
            pool = grown(real, size)
            with_starter = Loop(URGENCY, pool, starter=starter_for(URGENCY, DEFAULT_ENCODER))
            yield [
                size,
                modal_seconds(pool, labels) if size <= LARGEST_FOR_MODAL else "not run",
                seconds(with_starter, labels, "auto"),
                seconds(with_starter, labels, "ranked-batch"),
                seconds(Loop(URGENCY, pool), labels, "auto"),
            ]


if __name__ == "__main__":
    header = ["pool", "modAL's ranked batch", "`auto`", "`ranked-batch`", "`auto`, no prior"]
    report.print_table(header, measure(report.data_parser().parse_args().data))
