"""How far people agree, beyond what chance would give. Each is None where it is undefined."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np


def krippendorff_alpha(units: Iterable[Sequence[str]], order: Sequence[str] = ()) -> float | None:
    """`units` holds each item's labels. With an `order` the distance is ordinal, else nominal."""
    patterns = Counter(tuple(sorted(labels)) for labels in units if len(labels) > 1)
    names = order or sorted({label for labels in patterns for label in labels})
    places = {name: place for place, name in enumerate(names)}
    coincidences = np.zeros((len(names), len(names)))
    for labels, repeats in patterns.items():
        for (one, ones), (other, others) in product(Counter(labels).items(), repeat=2):
            pairs = ones * (others - (one == other))
            coincidences[places[one], places[other]] += repeats * pairs / (len(labels) - 1)
    totals = coincidences.sum(axis=1)
    middle_ranks = totals.cumsum() - totals / 2
    distances = (
        np.subtract.outer(middle_ranks, middle_ranks) ** 2 if order else 1 - np.eye(len(names))
    )
    expected = totals @ distances @ totals
    if not expected:
        return None
    return float(1 - (totals.sum() - 1) * (coincidences * distances).sum() / expected)


def cohen_kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """`pairs` holds two people's labels for each item that both have judged."""
    firsts, seconds = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    by_chance = sum(count * seconds[label] for label, count in firsts.items())
    observed, possible = sum(one == other for one, other in pairs), len(pairs) ** 2
    if by_chance == possible:
        return None
    return (observed * len(pairs) - by_chance) / (possible - by_chance)
