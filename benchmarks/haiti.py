"""Macro-F1 on Haitian Creole text messages, as Creole labels are added."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from modAL.uncertainty import uncertainty_sampling
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from benchmarks import report
from benchmarks.curves import SEEDS, mean_curve
from ml_core.active.simulation import Simulation
from ml_core.data.readers import read_labelled
from ml_core.data.records import Record

LABELS = (0, 20, 100, 400)


def usual_recipe(pool: list[Record], test: list[Record], seed: int) -> list[float]:
    """Score logistic regression on character n-grams, under modAL's uncertainty sampling."""
    ngrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    texts = ngrams.fit_transform([record.text for record in pool])
    test_texts = ngrams.transform([record.text for record in test])
    labels = np.array([record.label for record in pool])
    order = np.random.default_rng(seed).permutation(len(pool))
    asked = [row for label in set(labels) for row in order[labels[order] == label][:5]]
    scores = []
    while len(asked) <= LABELS[-1]:
        model = LogisticRegression(C=10, class_weight="balanced").fit(texts[asked], labels[asked])
        if len(asked) in LABELS:
            predicted = model.predict(test_texts)
            scores.append(100 * f1_score([r.label for r in test], predicted, average="macro"))
        rest = np.setdiff1d(order, asked)
        asked += rest[uncertainty_sampling(model, texts[rest], n_instances=10)[0]].tolist()
    return scores


def measure(folder: Path, split: str) -> Iterator[list[object]]:
    pool, test, source = (
        read_labelled(folder / f"{name}.tsv") for name in ("pool.ht", f"{split}.ht", "source.en")
    )
    simulations = {
        "from the starter model (the default)": Simulation(pool, test),
        "from `source.en.tsv`, with no starter": Simulation(pool, test, source, starter=False),
        "with no prior": Simulation(pool, test, starter=False),
        "with no encoder, as when offline": Simulation(pool, test, encoder="none"),
    }
    for name, simulation in simulations.items():
        curve = mean_curve(simulation, "auto")
        yield [name, *(curve[labels] or "" for labels in LABELS)]
    usual = np.mean([usual_recipe(pool, test, seed) for seed in SEEDS], axis=0)
    yield ["n-grams and uncertainty sampling, in scikit-learn and modAL", "", *usual]


if __name__ == "__main__":
    parser = report.data_parser()
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="tune on dev")
    arguments = parser.parse_args()
    rows = measure(arguments.data / "urgency/haiti", arguments.split)
    report.print_table(["Creole labels", *LABELS], rows)
