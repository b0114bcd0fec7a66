"""How many planted wrong labels reach the reviewers' queue, among Haitian Creole messages."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import report
from benchmarks.curves import SEEDS
from ml_core.active.loop import Loop
from ml_core.active.mistakes import likely_mistakes
from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.classify.featurizer import Featurizer
from ml_core.classify.starter import starter_for
from ml_core.data.labels import URGENCY, is_urgent
from ml_core.data.readers import read_labelled

ONE_WRONG_IN = 10


def measure(path: Path) -> Iterator[list[object]]:
    pool = read_labelled(path)
    features = Featurizer(DEFAULT_ENCODER).fit([record.text for record in pool])
    loop = Loop(URGENCY, features, starter=starter_for(URGENCY, DEFAULT_ENCODER))
    for count in 100, 400, 2000:
        doubted = caught = 0
        for seed in SEEDS:
            rows = np.random.default_rng(seed).permutation(len(pool))[:count].tolist()
            wrong = set(rows[::ONE_WRONG_IN])
            said = {row: is_urgent(pool[row].label or "") != (row in wrong) for row in rows}
            labels = {row: range(2, 4) if urgent else range(2) for row, urgent in said.items()}
            found = likely_mistakes(URGENCY, loop.refit(labels))
            doubted, caught = doubted + len(found), caught + len(wrong.intersection(found))
        planted = len(SEEDS) * count / ONE_WRONG_IN
        yield [count, doubted / len(SEEDS), 100 * caught / doubted, 100 * caught / planted]


if __name__ == "__main__":
    data = report.data_parser().parse_args().data
    header = ["labels", "doubted", "planted among those, %", "of all planted, %"]
    report.print_table(header, measure(data / "urgency/haiti/pool.ht.tsv"))
