"""Precision against recall, and calibration: two shares, drawn against each other."""

from dataclasses import dataclass, field

import numpy as np

from ml_core.metrics.classification import share
from webapp.learning.quality import Tested

_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 386, 10, 210  # within the template's viewBox
_MOST_BINS, _FEWEST_IN_A_BIN = 6, 10
_MOST_CORNERS = 300


def _x(value: float) -> int:
    return round(_LEFT + (_RIGHT - _LEFT) * value)


def _y(value: float) -> int:
    return round(_BOTTOM - (_BOTTOM - _TOP) * value)


@dataclass(frozen=True)
class Square:
    line: str
    guide: str  # what to compare the line with
    dots: list[tuple[int, int]]
    words: str  # for those who cannot see it
    whiskers: list[tuple[int, int, int]] = field(default_factory=list)  # x, and two ends
    ticks = tuple((_x(percent / 100), _y(percent / 100), percent) for percent in range(0, 101, 25))


def _path(across: np.ndarray | list[float], up: np.ndarray | list[float]) -> str:
    return " ".join(f"{_x(x)},{_y(y)}" for x, y in zip(across, up, strict=True))


def precision_and_recall(tested: Tested) -> Square:
    """The dot is the version's own threshold, and the guide is guessing at random."""
    order = (-tested.chances).argsort(kind="stable")
    caught, flagged = tested.is_sought[order].cumsum(), np.arange(1, len(order) + 1)
    ends = np.flatnonzero(np.diff(tested.chances[order], append=-1))  # ties are flagged together
    ends = ends[:: -(1 + len(ends) // _MOST_CORNERS)]
    catch, usual = tested.catch, float(tested.is_sought.mean())
    recall = catch.caught / catch.sought
    alerts = catch.caught + len(catch.false_alarms)
    precision = catch.caught / max(1, alerts)
    return Square(
        _path(caught[ends] / catch.sought, caught[ends] / flagged[ends]),
        _path([0, 1], [usual, usual]),
        [(_x(recall), _y(precision))] if alerts else [],
        f"It catches {recall:.0%}, and {precision:.0%} of its alerts are right.",
    )


def calibration(tested: Tested) -> Square:
    """Bins hold equal numbers of messages, so that no dot rests on one or two."""
    count = min(_MOST_BINS, max(2, len(tested) // _FEWEST_IN_A_BIN))
    bins = np.array_split(tested.chances.argsort(kind="stable"), count)
    said = [float(tested.chances[rows].mean()) for rows in bins]
    found = [share(int(tested.is_sought[rows].sum()), len(rows)) for rows in bins]
    pairs = list(zip(said, found, strict=True))
    return Square(
        _path(said, [each.value for each in found]),
        _path([0, 1], [0, 1]),
        [(_x(chance), _y(each.value)) for chance, each in pairs],
        " ".join(f"Where it said {chance:.0%}, it was {each.value:.0%}." for chance, each in pairs),
        [(_x(chance), _y(each.low), _y(each.high)) for chance, each in pairs],
    )
