"""One linear head for text messages and one for tweets, mixed to suit the texts at hand.

A head trained on one kind ranks the other badly, and one head trained on both is worse at each.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.classify.features import Features
from ml_core.classify.linear import Linear
from ml_core.data.labels import LabelSet

WEIGHTS_FILE = Path(__file__).with_name("weights.safetensors")
# Each head always keeps a say: a plea for help must rank high even among tweets.
_MIN_SHARE = 0.1


@dataclass(frozen=True)
class Starter:
    """Each array has a row for text messages, then one for tweets."""

    weights: np.ndarray  # [2, dimensions]
    centres: np.ndarray  # [2, dimensions]; the mean vector of the training texts
    biases: np.ndarray  # [2, cuts]

    def shares(self, texts: Features) -> np.ndarray:
        """Place the texts' mean on the line from the messages' mean to the tweets'."""
        messages, tweets = self.centres
        line = tweets - messages
        position = (texts.centre() - messages) @ line / (line @ line) if len(texts) else 0.5
        # Another language or another disaster pulls any pool towards the middle.
        tweet_share = np.clip(0.5 + 2 * (position - 0.5), 0, 1)
        return np.array([1 - tweet_share, tweet_share], dtype=np.float32)

    def centre(self, texts: Features) -> np.ndarray:
        return self.shares(texts) @ self.centres

    def model_for(self, texts: Features, centre: np.ndarray) -> Linear:
        shares = self.shares(texts)
        weights = shares.clip(_MIN_SHARE, 1) @ self.weights
        return Linear.over_vectors(weights[:, None], centre, shares @ self.biases)


def starter_for(label_set: LabelSet, encoder: str) -> Starter | None:
    """Return the starter where it applies: to urgency, over the default encoder's vectors."""
    if not label_set.is_urgency or encoder != DEFAULT_ENCODER:
        return None
    return Starter(
        **{name: part.astype(np.float32) for name, part in load_file(WEIGHTS_FILE).items()}
    )
