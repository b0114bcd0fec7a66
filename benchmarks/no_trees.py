"""The suggestions that a new treebank starts with: the fast loop on other languages' trees."""

from collections.abc import Iterator
from pathlib import Path

import torch

from benchmarks import report
from benchmarks.treebanks import splits
from ml_core.active.tree_loop import TreeLoop
from ml_core.catalog.parsing import ParserSettings
from ml_core.parsing.parser import encoder_for

TARGETS = {"Sinhala": "si_stb", "Odia": "or_odtb", "Tagalog": "tl_trg"}
SOURCES = {
    "English": [("en_ewt", "dev")],
    "Hindi, Marathi and Tamil": [("hi_pud", "test"), ("mr_ufal", "train"), ("ta_ttb", "train")],
}


def measure(data: Path) -> Iterator[list[object]]:
    settings = ParserSettings()
    encoder = encoder_for(settings)
    tests = [splits(data, name, "test")[0] for name in TARGETS.values()]
    for title, files in SOURCES.items():
        source = [tree for name, split in files for tree in splits(data, name, split)[0]]
        loop = TreeLoop(settings, encoder)
        loop.settle([], loop.examples(source)[0])
        assert loop.parser
        scores = map(loop.parser.evaluate, tests)
        cells = (
            " / ".join(f"{100 * s[key]:.1f}" for key in ("las", "uas", "upos")) for s in scores
        )
        yield [title, len(source), *cells]


if __name__ == "__main__":
    torch.set_num_threads(1)
    rows = measure(report.data_parser().parse_args().data)
    report.print_table(["LAS / UAS / UPOS from", "trees", *TARGETS], rows)
