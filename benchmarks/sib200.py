"""Topic accuracy in five languages, from English labels alone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import report
from ml_core.classify.classifier import train_classifier
from ml_core.data.readers import read_labelled
from ml_core.data.records import Record
from ml_core.nn.encoder import Encoder

LANGUAGES = {"sin": "Sinhala", "ory": "Odia", "som": "Somali", "swh": "Swahili", "tgl": "Tagalog"}


def measure(folder: Path, split: str) -> Iterator[list[object]]:
    def read(code: str, name: str) -> list[Record]:
        return read_labelled(folder / f"{code}.{name}.tsv.gz")

    def row(name: str, accuracies: list[float]) -> list[object]:
        return [name, *(100 * value for value in (*accuracies, float(np.mean(accuracies))))]

    def vectors_and_labels(records: list[Record]) -> tuple[np.ndarray, list[str | None]]:
        return encoder.encode([r.text for r in records]).astype(float), [r.label for r in records]

    english, encoder = read("eng", "train"), Encoder()
    tests = {code: read(code, split) for code in LANGUAGES}
    peer = LogisticRegression(C=10, max_iter=1000).fit(*vectors_and_labels(english))
    yield row(
        "LaBSE and logistic regression",
        [peer.score(*vectors_and_labels(t)) for t in tests.values()],
    )
    model = train_classifier(english)
    yield row("`classifier`", [model.evaluate(test)["accuracy"] for test in tests.values()])
    # As in the app, the model first sees the texts that it is to label. The other splits would
    # flatter it: they are translations of the English sentences whose labels it has.
    adapted = [
        train_classifier(source=english, unlabelled=test).evaluate(test)["accuracy"]
        for test in tests.values()
    ]
    yield row("`classifier`, given the texts as `--unlabelled`", adapted)


if __name__ == "__main__":
    parser = report.data_parser()
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="tune on dev")
    arguments = parser.parse_args()
    rows = measure(arguments.data / "topics/sib200", arguments.split)
    report.print_table(["", *LANGUAGES.values(), "mean"], rows)
