"""Four of a transformer's layers for each word of a sentence, however long it is."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import torch
import transformers
from torch import Tensor, nn

from ml_core.nn.loading import device, loading
from ml_core.nn.quantization import int8_pays, quantize

_MAX_PIECES_A_WORD = 16
_LONGEST_WINDOW = 256
_WINDOWS_PER_PASS = 16


class WordEncoder(nn.Module):
    """A word's pieces are merged by "mean", "max" or "first"; `layers` is "middle" or "last"."""

    def __init__(self, folder: Path, merge: str, layers: str, is_frozen: bool) -> None:
        super().__init__()
        with loading(folder):
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            self.network = transformers.AutoModel.from_pretrained(
                folder, use_safetensors=True, dtype=torch.float32
            )
        self.merge, self.is_frozen, config = merge, is_frozen, self.network.config
        self.base_model: tuple[str | None, str | None] = (None, None)  # its name and revision
        depth, self.width = config.num_hidden_layers, config.hidden_size
        middle = sorted({max(1, depth * sixths // 6) for sixths in (2, 3, 4, 5)})
        self.layers = middle if layers == "middle" else list(range(1, depth + 1))[-4:]
        # RoBERTa keeps two positions for itself, and every model takes two markers.
        self._window = min(_LONGEST_WINDOW, config.max_position_embeddings - 4)
        self.to(device()).requires_grad_(not is_frozen)
        # Most of a multilingual model is its vocabulary, which a few trees cannot improve.
        self.network.get_input_embeddings().requires_grad_(False)
        if is_frozen and device().type == "cpu" and int8_pays():
            quantize(self.network)

    def forward(self, sentences: Sequence[Sequence[str]]) -> list[Tensor]:
        """Return [words, layers, width] for each sentence."""
        pieces = [self._pieces(words) for words in sentences]
        flat = [[piece for word in words for piece in word] for words in pieces]
        spans = [(row, *span) for row, ids in enumerate(flat) for span in self._windows(len(ids))]
        kept: list[list[Tensor]] = [[] for _ in sentences]
        for first in range(0, len(spans), _WINDOWS_PER_PASS):
            batch = spans[first : first + _WINDOWS_PER_PASS]
            states = self._states([flat[row][at : at + self._window] for row, at, _ in batch])
            for (row, _, middle), window in zip(batch, states, strict=True):
                kept[row].append(window[middle])
        return [self._merged(torch.cat(s), words) for s, words in zip(kept, pieces, strict=True)]

    def _pieces(self, words: Sequence[str]) -> list[list[int]]:
        # The space tells byte-level vocabularies that a word begins. The others drop it.
        spaced = [" " + unicodedata.normalize("NFC", word) for word in words]
        found = self.tokenizer(spaced, add_special_tokens=False)["input_ids"]
        return [ids[:_MAX_PIECES_A_WORD] or [self.tokenizer.unk_token_id] for ids in found]

    def _windows(self, length: int) -> list[tuple[int, slice]]:
        """Return each window's start, and the part of it to keep: where it has most context."""
        if length <= self._window:
            return [(0, slice(length))]
        step, margin = self._window // 2, self._window // 4
        windows = []
        for first in range(0, length, step):
            start = min(max(0, first - margin), length - self._window)
            windows.append((start, slice(first - start, min(first + step, length) - start)))
        return windows

    def _states(self, windows: list[list[int]]) -> Tensor:
        opening, closing = self.tokenizer("")["input_ids"]
        marked = {"input_ids": [[opening, *ids, closing] for ids in windows]}
        padded = self.tokenizer.pad(marked, return_tensors="pt").to(device())
        states = self.network(**padded, output_hidden_states=True).hidden_states
        chosen = torch.stack([states[layer] for layer in self.layers], dim=2)
        return chosen[:, 1:]  # [windows, pieces, layers, width]

    def _merged(self, states: Tensor, words: list[list[int]]) -> Tensor:
        lengths = torch.tensor([len(word) for word in words], device=states.device)
        if self.merge == "first":
            return states[lengths.cumsum(0) - lengths]
        return torch.segment_reduce(states.float(), self.merge, lengths=lengths)
