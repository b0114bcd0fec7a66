"""Test LAS by the way of merging word pieces, by encoder, and with the encoder fine-tuned."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from benchmarks import report
from benchmarks.treebanks import splits
from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.parsing.training import TUNING_EPOCHS, train_parser

MERGES = ("max", "mean", "first")
ENCODERS = (
    "google-bert/bert-base-cased",
    "google-bert/bert-base-multilingual-cased",
    DEFAULT_ENCODER,
)
MOST_TREES = 400


def las(data: Path, name: str, **settings: Any) -> float:
    train, dev, test = splits(data, name, "train", "dev", "test")
    sample = train[:: max(1, len(train) // MOST_TREES)][:MOST_TREES]
    return 100 * train_parser(sample, dev=dev, **settings).evaluate(test)["las"]


def merging(data: Path) -> Iterator[list[object]]:
    yield ["treebank", *MERGES]
    for name in "ta_ttb", "mr_ufal":
        yield [name, *(las(data, name, merge=merge) for merge in MERGES)]


def english(data: Path) -> Iterator[list[object]]:
    yield ["encoder", "LAS"]
    for encoder in ENCODERS:
        yield [encoder, las(data, "en_partut", encoder=encoder)]


def tuning(data: Path) -> Iterator[list[object]]:
    """Do as the site's slow job does: go on from the frozen parser."""
    yield ["treebank", "frozen", "fine-tuned"]
    train, test = splits(data, "mr_ufal", "train", "test")
    frozen = train_parser(train)
    tuned = train_parser(train, start=frozen, fine_tune=True, epochs=TUNING_EPOCHS)
    yield ["mr_ufal", *(100 * parser.evaluate(test)["las"] for parser in (frozen, tuned))]


if __name__ == "__main__":
    data = report.data_parser().parse_args().data
    torch.set_num_threads(1)
    for comparison in merging, english, tuning:
        rows = comparison(data)
        report.print_table(next(rows), rows)
