"""Texts encoded in a second of CPU time on one thread, beside sentence-transformers."""

import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from benchmarks import report
from ml_core.data.readers import read_records
from ml_core.nn.encoder import Encoder
from ml_core.nn.transformer import SentenceTransformerRunner

FILES = (
    "urgency/haiti/test.ht.tsv",
    "urgency/trecis/test.tsv.gz",
    "topics/sib200/sin.train.tsv.gz",
)
TEXTS = 400


def timed(encode: Callable[[list[str]], np.ndarray], texts: list[str]) -> tuple[np.ndarray, float]:
    encode(texts[:8])
    started = time.process_time()
    return encode(texts), len(texts) / (time.process_time() - started)


def measure(data: Path) -> Iterator[list[object]]:
    torch.set_num_threads(1)
    encoder = Encoder()
    peer = SentenceTransformer(str(encoder.folder), device="cpu")
    in_floats = SentenceTransformerRunner(encoder.folder, int8=False)
    for name in FILES:
        texts = [r.text for r in random.Random(0).sample(read_records(data / name), TEXTS)]
        original, peer_speed = timed(peer.encode, texts)
        vectors, speed = timed(encoder.runner.encode, texts)
        _, float_speed = timed(in_floats.encode, texts)
        cosine = (original * vectors).sum(axis=1).mean()
        ratios = [f"{ours / peer_speed:.1f}x" for ours in (speed, float_speed)]
        yield [f"`{name}`", peer_speed, speed, ratios[0], f"{cosine:.4f}", ratios[1]]


if __name__ == "__main__":
    header = ["texts", "sentence-transformers", "Dragoman", "ratio", "mean cosine", "without int8"]
    report.print_table(header, measure(report.data_parser().parse_args().data))
