"""How much of what is urgent the starter model puts in the top tenth, with no labels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import report
from ml_core.classify.classifier import Classifier
from ml_core.classify.decisions import priority
from ml_core.data.labels import URGENCY, is_urgent
from ml_core.data.readers import read_labelled

SOUGHT = {"trecis/test.tsv.gz": "extremely_urgent", "haiti/test.ht.tsv": "urgent"}


def measure(folder: Path) -> Iterator[list[object]]:
    for name, sought in SOUGHT.items():
        records = read_labelled(folder / name)
        texts = [record.text for record in records]
        model = Classifier().fit(unlabelled=texts)
        levels = model.classes_.searchsorted(URGENCY.names)
        scores = priority(URGENCY, model.predict_proba(texts)[:, levels])
        is_sought = np.array([record.label == sought for record in records])
        top = is_sought[(-scores).argsort()[: len(texts) // 10]]
        found = f"{top.sum()} of {is_sought.sum()} ({top.sum() / is_sought.sum():.1%})"
        auc = roc_auc_score([is_urgent(record.label or "") for record in records], scores)
        yield [f"`{name}`", f"`{sought}`", found, f"{top.mean():.1%}", 100 * auc]


if __name__ == "__main__":
    data = report.data_parser().parse_args().data
    header = ["file", "label", "in the top tenth", "share of that tenth", "AUC, urgent or not"]
    report.print_table(header, measure(data / "urgency"))
