"""How many heads the loop needs for the test LAS that a random half of a treebank gives."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from benchmarks import report
from benchmarks.treebanks import splits
from ml_core.active.tree_simulation import TreeSimulation

ROUNDS = 8  # of annotating and retraining, to half the treebank


def measure(data: Path, names: list[str], seeds: int) -> Iterator[list[object]]:
    for name in names:
        pool, test = splits(data, name, "train", "test")
        simulation, half = TreeSimulation(pool, test), sum(len(tree.words) for tree in pool) // 2
        *_, (heads, goal) = random = list(mean_curve(simulation, "random", False, half, seeds))
        yield [name, "random sentences", shown(random), round(heads), ""]
        for title, quick in ("the queue's sentences", False), ("quick mode", True):
            curve = []
            for point in mean_curve(simulation, "auto", quick, half, seeds):
                curve.append(point)
                if point[1] >= goal:
                    break
            needed = float(np.interp(goal, *np.flip(curve[-2:], axis=1).T))
            saving = [round(needed), heads / needed] if curve[-1][1] >= goal else ["more", ""]
            yield [name, title, shown(curve), *saving]


def mean_curve(
    simulation: TreeSimulation, strategy: str, quick: bool, budget: int, seeds: int
) -> Iterator[tuple[float, float]]:
    runs = (simulation.run(strategy, budget, budget // ROUNDS + 1, s, quick) for s in range(seeds))
    for steps in zip(*runs, strict=True):
        if "las" in steps[0]:
            heads, las = np.mean([(step["heads"], step["las"]) for step in steps], axis=0)
            yield heads, las


def shown(curve: list[tuple[float, float]]) -> str:
    return " ".join(f"{100 * las:.1f}" for _, las in curve)


if __name__ == "__main__":
    parser = report.data_parser()
    parser.add_argument("--treebanks", nargs="+", default=["ta_ttb", "mr_ufal"], metavar="NAME")
    parser.add_argument("--seeds", type=int, default=3)
    chosen = parser.parse_args()
    torch.set_num_threads(1)
    header = ["treebank", "asked", "LAS by round", "heads", "times fewer"]
    report.print_table(header, measure(chosen.data, chosen.treebanks, chosen.seeds))
