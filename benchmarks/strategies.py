"""Macro-F1 averaged over the learning curve, for `auto` beside `random` and `margin`."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks import report
from benchmarks.curves import mean_curve
from benchmarks.sib200 import LANGUAGES
from ml_core.active.simulation import Simulation
from ml_core.data.readers import read_labelled

COMPARED = ("auto", "random", "margin")


def simulations(data: Path) -> Iterator[tuple[str, Simulation]]:
    haiti = [read_labelled(data / f"urgency/haiti/{name}.ht.tsv") for name in ("pool", "test")]
    yield "Haiti, starter model", Simulation(haiti[0], haiti[1])
    yield "Haiti, no prior", Simulation(haiti[0], haiti[1], starter=False)
    yield "Haiti, no encoder", Simulation(haiti[0], haiti[1], encoder="none")
    tweets = [read_labelled(data / f"urgency/trecis/{n}-small.tsv.gz") for n in ("train", "test")]
    yield "TREC-IS small, no prior", Simulation(tweets[0], tweets[1], starter=False)
    for code, language in LANGUAGES.items():
        pool, test = (
            read_labelled(data / f"topics/sib200/{code}.{name}.tsv.gz")
            for name in ("train", "test")
        )
        yield f"SIB-200 {language}, no prior", Simulation(pool, test)


def measure(data: Path) -> Iterator[list[object]]:
    for name, simulation in simulations(data):
        curves = [mean_curve(simulation, strategy) for strategy in COMPARED]
        yield [name, *(fmean(curve[labels] for labels in curve if labels) for curve in curves)]


if __name__ == "__main__":
    data = report.data_parser().parse_args().data
    report.print_table(["set", *(f"`{name}`" for name in COMPARED)], measure(data))
