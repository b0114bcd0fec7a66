"""Rebuild the starter model: python -m ml_core.classify.starter.build URGENCY_FOLDER"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.classify.calibration import fit_calibrated
from ml_core.classify.features import Features
from ml_core.classify.featurizer import Featurizer
from ml_core.classify.linear import Spread, fit_linear
from ml_core.classify.links import link_for
from ml_core.classify.starter.model import WEIGHTS_FILE, Starter
from ml_core.cli.progress_bars import progress_bars
from ml_core.data.labels import URGENCY
from ml_core.data.readers import read_labelled
from ml_core.data.records import Record
from ml_core.data.text import fingerprint

MESSAGE_FILES = ("haiti/source.en.tsv", "haiti/source-more.en.tsv")
TWEET_FILES = ("trecis/train.tsv.gz",)
SPREAD = Spread(vectors=0.8, ngrams=0.0)
_BIAS_ALONE = Spread(vectors=0.0, ngrams=0.0)


def fit_head(records: Sequence[Record], features: Features) -> tuple[np.ndarray, ...]:
    """Return one head's weights, centre and biases.

    Each event is centred on its own mean, as a project's pool will be. Otherwise the head would
    learn which disasters were rated urgent, in place of which messages.
    """
    events = np.array([record.meta.get("event", "") for record in records])
    vectors = features.vectors.copy()
    for event in set(events):
        vectors[events == event] -= vectors[events == event].mean(axis=0)
    link = link_for(URGENCY)
    targets = link.targets(URGENCY.spans([record.label or "" for record in records]))
    centred, origin = Features.of(features.ngrams, vectors), np.zeros_like(vectors[0])
    # The lowest cut has the most labels and the least to say about emergencies, so it is kept
    # from the weights, and only placed afterwards.
    upper_cuts = targets * [np.nan, 1, 1]
    model = fit_calibrated(centred, upper_cuts, link, SPREAD, origin)
    shift, _ = fit_linear(centred, targets, link, _BIAS_ALONE, origin, model.logits(centred))
    return model.vector_weights[:, 0], features.centre(), model.bias + shift.bias


def build(folder: Path) -> Starter:
    heads = []
    for names in MESSAGE_FILES, TWEET_FILES:
        rows = [record for name in names for record in read_labelled(folder / name)]
        records = list({fingerprint(record.text): record for record in rows}.values())
        with progress_bars() as progress:
            features = Featurizer(DEFAULT_ENCODER).fit([r.text for r in records], progress)
        heads.append(fit_head(records, features))
    return Starter(*map(np.stack, zip(*heads, strict=True)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds haiti/ and trecis/; see MODEL_CARD.md")
    starter = build(parser.parse_args().folder)
    save_file({name: part.astype(np.float16) for name, part in vars(starter).items()}, WEIGHTS_FILE)
    print(f"Wrote {WEIGHTS_FILE}")
