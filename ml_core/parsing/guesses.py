"""What a parser would say of each word, and how much it doubts that."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from ml_core.nn.loading import device
from ml_core.parsing.decoder import arc_probabilities, best_heads
from ml_core.parsing.examples import Example, reading_batches
from ml_core.parsing.parser import Parser

_TEMPERATURE = 2.5  # the network is too sure of its arcs
_RULED_OUT = -1e4
_RELATIONS_OFFERED = 4


class Guess(NamedTuple):
    upos: str
    feats: str
    head: int
    relations: list[str]  # for that head, the likeliest first
    doubt: float  # the chance that the head or the relation is wrong


@torch.no_grad()
def guesses(parser: Parser, examples: Sequence[Example]) -> list[list[Guess]]:
    """Complete each tree. Arcs that are already known stay, and are not doubted."""
    found, names = {}, parser.inventory
    for batch in reading_batches(examples):
        reading = parser([examples[row] for row in batch])
        heads = torch.zeros(reading.arcs.shape[:2], dtype=torch.long)
        sureness = []
        for place, scores in enumerate((reading.arcs / _TEMPERATURE).log_softmax(2).cpu().numpy()):
            chosen, chances = _arcs(scores, examples[batch[place]])
            heads[place, 1 : 1 + len(chosen)] = torch.from_numpy(chosen)
            sureness.append(chances.tolist())
        relations = parser.network.relations(reading, heads.to(device())).softmax(2)
        likeliest = relations.topk(min(_RELATIONS_OFFERED, len(names.relations)))
        columns = (reading.upos.argmax(2), reading.feats.argmax(2), heads, *likeliest)
        for row, chances, *answers in zip(
            batch, sureness, *(column[:, 1:].tolist() for column in columns), strict=True
        ):
            found[row] = [
                Guess(
                    names.upos[tag],
                    names.feats[bundle],
                    head,
                    [names.relations[label] for label in labels] if head else ["root"],
                    1 - chance * (odds[0] if head and not known.relation else 1),
                )
                for known, chance, tag, bundle, head, odds, labels in zip(
                    examples[row].known, chances, *answers, strict=False
                )
            ]
    return [found[row] for row in range(len(examples))]


def _arcs(padded: np.ndarray, example: Example) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's head in the best tree that keeps the known arcs, and its probability."""
    size = 1 + len(example.forms)
    scores, is_known = padded[:size, :size].copy(), np.zeros(size - 1, dtype=bool)
    for place, word in enumerate(example.known, start=1):
        if word.head is not None:
            scores[place], scores[place, word.head], is_known[place - 1] = _RULED_OUT, 0, True
    heads = best_heads(scores)
    return heads, np.where(is_known, 1, arc_probabilities(scores)[np.arange(1, size), heads])
