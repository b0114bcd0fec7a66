"""The parser's test scores on small treebanks, with gold tokens and every default."""

import resource
import time
from collections.abc import Iterator
from pathlib import Path

import torch

from benchmarks import report
from benchmarks.treebanks import splits
from ml_core.parsing.training import train_parser

TREEBANKS = ("wo_wtb", "ta_ttb", "mr_ufal", "ug_udt", "hu_szeged")


def measure(data: Path, names: list[str]) -> Iterator[list[object]]:
    torch.set_num_threads(1)
    for name in names:
        train, dev, test = splits(data, name, "train", "dev", "test")
        started = time.process_time()
        parser = train_parser(train, dev=dev)
        minutes = (time.process_time() - started) / 60
        scores = parser.evaluate(test)
        del parser
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 10**6
        points = (100 * scores[key] for key in ("las", "uas", "upos"))
        yield [name, len(train), *points, minutes, peak]


if __name__ == "__main__":
    parser = report.data_parser()
    parser.add_argument("--treebanks", nargs="+", default=TREEBANKS, metavar="NAME")
    arguments = parser.parse_args()
    header = ["treebank", "trees", "LAS", "UAS", "UPOS", "CPU to train, minutes", "peak so far, GB"]
    report.print_table(header, measure(arguments.data, arguments.treebanks))
