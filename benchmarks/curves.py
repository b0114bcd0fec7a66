"""Learning curves averaged over seeds, from the same loop that the workers run."""

import numpy as np

from ml_core.active.simulation import Simulation

SEEDS = range(5)


def mean_curve(
    simulation: Simulation, strategy: str, metric: str = "macro_f1", budget: int = 400
) -> dict[int, float]:
    """Return the mean score, out of 100, by number of labels. With no model yet, it is chance."""
    runs = [list(simulation.run(strategy, budget, seed=seed)) for seed in SEEDS]
    chance = 0.5 if metric == "auc" else 0.0
    return {
        steps[0].labels: 100 * float(np.mean([step.scores.get(metric, chance) for step in steps]))
        for steps in zip(*runs, strict=True)
    }
