"""The learning curve: its points, its drawing, and what it means in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from ml_core.metrics.classification import Estimate

# With fewer test items than this, any score would be little better than a guess.
MIN_TEST_ITEMS = 15

_LEFT, _RIGHT, _TOP, _BOTTOM = 34, 386, 10, 160  # within the template's viewBox
_NARROW_INTERVAL = 0.16
_REAL_GAIN = 0.02
_ENOUGH_TO_FLATTEN = 100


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
    starts_from_nothing: bool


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
        starts_from_nothing=points[0].labels == 0,
    )


def verdict(
    points: Sequence[CurvePoint], unit: str = "labels", gain: Estimate | None = None
) -> str:
    """Say whether more labelling is worth it, by what the later half of the labels gained.

    `gain` is that difference with an interval of its own, which is narrower than the points'.
    """
    latest = points[-1]
    earlier = [point for point in points[:-1] if point.labels <= latest.labels / 2]
    too_early = f"Too early to tell. More {unit} will narrow the range, and then show a trend."
    if not earlier:
        return too_early
    risen = latest.value - earlier[-1].value
    last = f"The last {latest.labels - earlier[-1].labels:,} {unit}"
    rise = f"{last} raised the score by {100 * risen:.0f} points."
    if gain and gain.low > 0 and risen >= _REAL_GAIN:
        return f"Yes: the curve is still rising. {rise}"
    is_flat = gain is not None and gain.high < 2 * _REAL_GAIN
    if not is_flat and latest.high - latest.low > _NARROW_INTERVAL:
        return too_early
    if not is_flat and risen >= _REAL_GAIN:
        return f"Probably: the curve seems to be rising still. {rise}"
    if latest.labels < _ENOUGH_TO_FLATTEN:
        return f"Too early to tell. {last} brought no clear gain, but so few seldom do."
    has = "has flattened" if is_flat else "seems to have flattened"
    return f"Less and less: the curve {has}. {last} brought no clear gain."
