"""The learning curve: its points, its drawing, and what it means in words."""

from collections.abc import Sequence
from dataclasses import dataclass

# With fewer test items than this, any score would be little better than a guess.
MIN_TEST_ITEMS = 15

_LEFT, _RIGHT, _TOP, _BOTTOM = 34, 386, 10, 160  # within the template's viewBox
_NARROW_INTERVAL = 0.16
_REAL_GAIN = 0.02


@dataclass(frozen=True)
class CurvePoint:
    """A score and its 95% interval, from 0 to 1, after some number of labels or heads."""

    labels: int
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Chart:
    line: str
    band: str
    dots: list[tuple[int, int]]
    x_ticks: list[tuple[int, int]]  # position, value
    y_ticks: list[tuple[int, int]]


def draw(points: Sequence[CurvePoint]) -> Chart:
    most = max(1, points[-1].labels)
    lowest = min(80, int(min(point.low for point in points) * 5) * 20)

    def x(labels: int) -> int:
        return round(_LEFT + (_RIGHT - _LEFT) * labels / most)

    def y(score: float) -> int:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (100 * score - lowest) / (100 - lowest))

    upper = [f"{x(point.labels)},{y(point.high)}" for point in points]
    lower = [f"{x(point.labels)},{y(point.low)}" for point in reversed(points)]
    dots = [(x(point.labels), y(point.value)) for point in points]
    return Chart(
        line=" ".join(f"{across},{down}" for across, down in dots),
        band=" ".join(upper + lower),
        dots=dots,
        x_ticks=[(x(labels), labels) for labels in sorted({0, most // 2, most})],
        y_ticks=[
            (y(score / 100), score) for score in range(lowest, 101, 20 if lowest < 60 else 10)
        ],
    )


def verdict(points: Sequence[CurvePoint], unit: str = "labels") -> str:
    """Say whether more labelling is worth it, by what the later half of the labels gained."""
    latest = points[-1]
    earlier = [point for point in points[:-1] if point.labels <= latest.labels / 2]
    if not earlier or latest.high - latest.low > _NARROW_INTERVAL:
        return f"Too early to tell. More {unit} will narrow the range, and then show a trend."
    gain, labels = latest.value - earlier[-1].value, latest.labels - earlier[-1].labels
    if gain >= _REAL_GAIN:
        return f"Probably. The last {labels:,} {unit} raised the score by {100 * gain:.0f} points."
    return f"Less and less. The last {labels:,} {unit} brought no clear gain."
