"""A frozen sentence encoder, run without wasted arithmetic."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from torch import Tensor, nn

from ml_core.nn.lanes import Lanes
from ml_core.nn.loading import device, loading, mixed_precision
from ml_core.nn.memory import Parts
from ml_core.nn.quantization import int8_pays, quantize
from ml_core.progress import Progress, silent

# On a CPU larger ones are no faster, and a new message waits for the one in progress.
_TOKENS_PER_BATCH = {"cpu": 256, "cuda": 32_768}
_BERT_LIKE = {"bert", "roberta", "xlm-roberta"}


class SentenceTransformerRunner:
    """Gives the vectors that sentence-transformers gives, sooner.

    Batches hold texts of nearly one length in tokens, so little is spent on padding. A model
    that reads only its first token skips the other tokens in its last layer. On a CPU the
    matrices are eight-bit wherever that is faster (`int8=None`).
    """

    def __init__(self, folder: Path, int8: bool | None = None) -> None:
        with loading(folder):
            self.model = SentenceTransformer(
                str(folder),
                device=device().type,
                local_files_only=True,
                trust_remote_code=False,
                model_kwargs={"use_safetensors": True, "dtype": torch.float32},
            ).eval()
        network = self.model[0].auto_model
        if network.config.model_type in _BERT_LIKE:
            if getattr(self.model[1], "pooling_mode", None) == "cls":
                last_attention = network.encoder.layer[-1].attention
                last_attention.output.register_forward_pre_hook(_keep_first_token)
            if self.model.device.type == "cpu" and (int8_pays() if int8 is None else int8):
                quantize(network.encoder)
        self._lanes = Lanes(self.model.device)

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """Return one unit-length row per text."""
        token_ids = self._token_ids(texts)
        batches = list(self._batches(np.array([len(ids) for ids in token_ids])))
        inputs = ([token_ids[row] for row in batch] for batch in batches)
        vectors = np.empty((len(texts), self.model.get_embedding_dimension()), dtype=np.float32)
        done = 0
        results = self._lanes.map(partial(Parts().each, self._encoded), inputs)
        for batch, rows in zip(batches, results, strict=True):
            vectors[batch] = rows
            done += len(batch)
            progress("Encoding", done, len(texts))
        return vectors

    @torch.inference_mode()
    def _encoded(self, token_ids: Sequence[list[int]]) -> list[np.ndarray]:
        padded = self.model.tokenizer.pad({"input_ids": token_ids}, return_tensors="pt")
        with mixed_precision():
            pooled = self.model(dict(padded.to(self.model.device)))["sentence_embedding"]
        return list(nn.functional.normalize(pooled.float(), dim=1).cpu().numpy())

    def count_unknown_tokens(self, texts: Sequence[str]) -> tuple[int, int]:
        """Return how many tokens of the texts are outside the vocabulary, and how many in all."""
        tokenizer = self.model.tokenizer
        token_ids = self._token_ids(texts)
        unknown = sum(ids.count(tokenizer.unk_token_id) for ids in token_ids)
        markers = tokenizer.num_special_tokens_to_add() * len(texts)
        return unknown, sum(map(len, token_ids)) - markers

    def _token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        limit = self.model.max_seq_length
        return self.model.tokenizer(list(texts), truncation=True, max_length=limit)["input_ids"]

    def _batches(self, lengths: np.ndarray) -> Iterator[np.ndarray]:
        budget = _TOKENS_PER_BATCH[self.model.device.type]
        order = np.argsort(lengths, kind="stable")
        start = 0
        while start < len(order):
            # A batch ends at the token budget, or where padding would pass a tenth of it.
            candidates = lengths[order[start : start + budget]]
            padded = candidates * np.arange(1, len(candidates) + 1)
            fits = (padded <= budget) & (padded - candidates.cumsum() <= budget / 10)
            size = max(1, int(fits.sum()))
            yield order[start : start + size]
            start += size


def _keep_first_token(module: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return tuple(states[:, :1] for states in inputs)
