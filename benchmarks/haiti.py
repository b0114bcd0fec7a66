"""Macro-F1 on Haitian Creole text messages, as Creole labels are added."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import report
from benchmarks.curves import mean_curve
from ml_core.active.simulation import Simulation
from ml_core.data.readers import read_labelled

LABELS = (0, 20, 100, 400)


def measure(folder: Path, split: str) -> Iterator[list[object]]:
    pool, test, source = (
        read_labelled(folder / f"{name}.tsv") for name in ("pool.ht", f"{split}.ht", "source.en")
    )
    recipes = {
        "starter model, `auto` (the default)": (Simulation(pool, test), "auto"),
        "`source.en.tsv`, no starter, `auto`": (
            Simulation(pool, test, source, starter=False),
            "auto",
        ),
        "no prior, `auto`": (Simulation(pool, test, starter=False), "auto"),
        "no encoder, `least-confidence`": (
            Simulation(pool, test, encoder="none"),
            "least-confidence",
        ),
    }
    for name, (simulation, strategy) in recipes.items():
        curve = mean_curve(simulation, strategy)
        yield [name, *(curve[labels] or "" for labels in LABELS)]


if __name__ == "__main__":
    parser = report.data_parser()
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="tune on dev")
    arguments = parser.parse_args()
    rows = measure(arguments.data / "urgency/haiti", arguments.split)
    report.print_table(["Creole labels", *LABELS], rows)
