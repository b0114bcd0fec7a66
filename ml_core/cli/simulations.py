"""The steps of `dragoman simulate`, for labels and for trees.

They are found by name, as the catalog's methods are: the web process imports this package.
"""

import argparse
import pkgutil
from collections.abc import Iterator

from ml_core.catalog.strategies import TREE_STRATEGIES
from ml_core.data.readers import read_labelled, read_trees
from ml_core.data.tables import ReadOptions
from ml_core.errors import InputError
from ml_core.progress import Progress

Steps = Iterator[dict[str, float]]


def label_steps(flags: argparse.Namespace, options: ReadOptions, progress: Progress) -> Steps:
    if flags.quick:
        raise InputError("--quick is for trees. Leave it out, or give a .conllu file as --pool.")
    datasets = [read_labelled(path, options) if path else [] for path in _files(flags)]
    simulation = pkgutil.resolve_name("ml_core.active.simulation:Simulation")(
        *datasets, flags.encoder, flags.starter, flags.order, progress
    )
    budget = 400 if flags.budget is None else flags.budget
    for step in simulation.run(flags.strategy, budget, flags.batch or 10, flags.seed):
        progress("Labelling", step.labels, budget)
        yield {"labels": step.labels, **step.scores}


def tree_steps(flags: argparse.Namespace, options: ReadOptions, progress: Progress) -> Steps:
    if flags.strategy not in TREE_STRATEGIES:
        raise InputError(f"for trees, --strategy is {' or '.join(TREE_STRATEGIES)}.")
    datasets = [read_trees(path, options) if path else [] for path in _files(flags)]
    simulation = pkgutil.resolve_name("ml_core.active.tree_simulation:TreeSimulation")(
        *datasets, flags.encoder, progress
    )
    budget = 4000 if flags.budget is None else flags.budget
    for step in simulation.run(flags.strategy, budget, flags.batch or 500, flags.seed, flags.quick):
        progress("Annotating", min(step["heads"], budget), budget)
        yield step


def _files(flags: argparse.Namespace) -> list[str | None]:
    return [flags.pool, flags.test, flags.train]
