"""Accuracy and time of `aggregate-votes` beside crowd-kit, which must be installed."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from statistics import fmean

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene, MajorityVote

from benchmarks import report
from ml_core.data.readers import RecordReader
from ml_core.data.votes import Vote, read_votes
from ml_core.weak.aggregation import aggregate_votes

DRAWS = 20
Decide = Callable[[list[Vote]], Mapping[str, str]]


def ours(rule: str, votes: list[Vote]) -> dict[str, str]:
    verdicts = aggregate_votes(votes, rule=rule).decide(votes)
    return {item: verdict.label for item, verdict in verdicts.items()}


def theirs(method: type, votes: list[Vote]) -> dict[str, str]:
    return method().fit_predict(pd.DataFrame(votes, columns=["task", "worker", "label", "gold"]))


def thinned(votes: list[Vote], kept: int, seed: int) -> list[Vote]:
    by_item = defaultdict(list)
    for row in np.random.default_rng(seed).permutation(len(votes)):
        by_item[votes[row].item].append(votes[row])
    return [vote for group in by_item.values() for vote in group[:kept]]


def measure(votes: list[Vote]) -> Iterator[list[object]]:
    gold = {vote.item: vote.gold for vote in votes}
    methods: dict[str, Decide] = {
        "Dawid-Skene": partial(ours, "dawid-skene"),
        "crowd-kit's Dawid-Skene": partial(theirs, DawidSkene),
        "majority": partial(ours, "majority"),
        "crowd-kit's majority": partial(theirs, MajorityVote),
    }

    def accuracy(decided: Mapping[str, str]) -> float:
        return 100 * fmean(decided[item] == label for item, label in gold.items())

    for name, decide in methods.items():
        fewer = [
            fmean(accuracy(decide(thinned(votes, kept, seed))) for seed in range(DRAWS))
            for kept in (5, 3)
        ]
        started = time.process_time()
        decided = decide(votes)
        spent = 1000 * (time.process_time() - started)
        yield [name, f"{accuracy(decided):.2f}", *fewer, spent]


if __name__ == "__main__":
    path = report.data_parser().parse_args().data / "weak/crowd-rte/votes.tsv"
    header = ["", "all 10 votes", "5 votes", "3 votes", "CPU, ms"]
    report.print_table(header, measure(read_votes(RecordReader(path))))
