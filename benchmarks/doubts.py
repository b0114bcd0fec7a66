"""Whether the arcs marked doubtful are the wrong ones, and whether disputes find planted slips."""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from benchmarks import report
from benchmarks.treebanks import splits
from ml_core.active.tree_loop import TreeLoop
from ml_core.active.tree_queries import differ, disputes
from ml_core.catalog.parsing import ParserSettings
from ml_core.catalog.strategies import DOUBTFUL
from ml_core.parsing.examples import Example
from ml_core.parsing.guesses import guesses
from ml_core.parsing.parser import encoder_for

TREES, SLIPS, LISTED = 400, 40, 20


def plant_slips(train: list[Example]) -> set[tuple[int, int]]:
    """Move a word up to its head's head, or give it another relation."""
    generator, planted = random.Random(0), set()
    relations = [word.relation for example in train for word in example.known if word.relation]
    for row in generator.sample([row for row, e in enumerate(train) if len(e.forms) > 1], SLIPS):
        known = train[row].known
        place, word = generator.choice([(at, w) for at, w in enumerate(known) if w.relation])
        assert word.head
        assert word.relation
        above = known[word.head - 1].head
        others = [name for name in relations if name.split(":")[0] != word.relation.split(":")[0]]
        if above and generator.random() < 0.5:
            known[place] = word._replace(head=above)
        else:
            known[place] = word._replace(relation=generator.choice(others))
        planted.add((row, place))
    return planted


def measure(data: Path) -> Iterator[list[object]]:
    settings = ParserSettings()
    encoder = encoder_for(settings)
    for name in "wo_wtb", "ug_udt":
        loop, (trees, held_out) = TreeLoop(settings, encoder), splits(data, name, "train", "test")
        train, test = loop.examples(trees[:TREES], held_out[:TREES])
        planted = plant_slips(train)
        loop.settle(train)
        assert loop.parser
        guessed = guesses(loop.parser, [example.bare() for example in test])
        is_marked, is_wrong = np.array(
            [
                (guess.doubt >= DOUBTFUL, differ(guess, known))
                for words, example in zip(guessed, test, strict=True)
                for guess, known in zip(words, example.known, strict=True)
            ]
        ).T
        shares = (is_marked.mean(), is_wrong[is_marked].mean(), is_wrong[~is_marked].mean())
        listed = {(arc.row, arc.place) for arc in disputes(loop.parser, train)[:LISTED]}
        yield [name, *(f"{s:.0%}" for s in shares), f"{len(listed & planted)} of {len(listed)}"]


if __name__ == "__main__":
    torch.set_num_threads(1)
    header = ["", "arcs marked", "wrong, of those", "wrong, of the rest", "disputes planted"]
    report.print_table(header, measure(report.data_parser().parse_args().data))
