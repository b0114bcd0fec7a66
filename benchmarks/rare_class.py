"""How few labels find a rare class: AUC on crisis tweets, with no starter and no source."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import report
from benchmarks.curves import mean_curve
from ml_core.active.simulation import Simulation
from ml_core.data.readers import read_labelled

LABELS = (50, 100, 200, 400)
GOAL = 71.2  # logistic regression over LaBSE, after 400 random labels


def measure(folder: Path) -> Iterator[list[object]]:
    pool, test = (read_labelled(folder / f"{name}-small.tsv.gz") for name in ("train", "test"))
    simulation = Simulation(pool, test, starter=False)
    for strategy in "auto", "margin", "random":
        curve = mean_curve(simulation, strategy, "auc")
        reached = next((labels for labels, auc in curve.items() if auc >= GOAL), "over 400")
        yield [f"`{strategy}`", *(curve[labels] for labels in LABELS), reached]


if __name__ == "__main__":
    data = report.data_parser().parse_args().data
    header = ["labels", *LABELS, f"labels to reach {GOAL}"]
    report.print_table(header, measure(data / "urgency/trecis"))
