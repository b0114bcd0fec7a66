"""Biaffine attention over a BiLSTM (Dozat and Manning 2017), which also tags.

It reads a mix of the encoder's layers beside hashed affixes, and no tags: those are outputs.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml_core.parsing import spelling

_ENCODER_WIDTH, _SPELLING_WIDTH, _STATE_WIDTH = 256, 96, 384
_ARC_WIDTH, _RELATION_WIDTH = 192, 64
_DEPTH = 2
_DROPOUT = 0.33
_VIEW_DROPOUT = 0.15  # of a word's whole encoder vector or spelling, so that either can stand alone
_FARTHEST = 12
# The weights that have a slice for each label: the inventory's field, and the axis.
LABEL_AXES = {
    "upos.weight": ("upos", 0),
    "upos.bias": ("upos", 0),
    "feats.weight": ("feats", 0),
    "feats.bias": ("feats", 0),
    "relation": ("relations", 1),
}


class Reading(NamedTuple):
    """Position 0 is the root."""

    arcs: Tensor  # [sentences, dependents, heads]
    upos: Tensor  # [sentences, positions, tags]
    feats: Tensor  # [sentences, positions, bundles]
    as_dependent: Tensor  # [sentences, positions, relation width]
    as_head: Tensor


class ParserNetwork(nn.Module):
    def __init__(self, layers: int, width: int, tags: int, bundles: int, relations: int) -> None:
        """`layers` and `width` are the encoder's; both are 0 without one."""
        super().__init__()
        self.layer_weights = nn.Parameter(torch.zeros(layers))
        self.projection = nn.Linear(width, _ENCODER_WIDTH) if layers else None
        self.spelling = nn.Embedding(spelling.BUCKETS, _SPELLING_WIDTH)
        nn.init.normal_(self.spelling.weight, std=0.05)
        inputs = _SPELLING_WIDTH + _ENCODER_WIDTH * bool(layers)
        self.root = nn.Parameter(torch.randn(inputs))
        self.context = nn.ModuleList(
            _BiLSTM(size) for size in [inputs] + [_STATE_WIDTH] * (_DEPTH - 1)
        )
        self.upos = nn.Linear(_STATE_WIDTH + inputs, tags)
        self.feats = nn.Linear(_STATE_WIDTH + inputs, bundles)
        self.roles = nn.Linear(_STATE_WIDTH, 2 * (_ARC_WIDTH + _RELATION_WIDTH))
        self.arc = nn.Linear(_ARC_WIDTH, _ARC_WIDTH)  # its bias is each head's own appeal
        self.distance = nn.Linear(_ARC_WIDTH, 2 * _FARTHEST + 1)
        self.relation = nn.Parameter(
            torch.zeros(_RELATION_WIDTH + 1, relations, _RELATION_WIDTH + 1)
        )
        nn.init.zeros_(self.arc.weight)

    def forward(self, vectors: Tensor | None, spellings: Tensor, lengths: Tensor) -> Reading:
        """Take [sentences, words, layers, width] and [sentences, words, features], padded."""
        views = [self.spelling(spellings).sum(dim=2)]
        if self.projection and vectors is not None:
            mixed = (self.layer_weights.softmax(0)[:, None] * vectors).sum(dim=2)
            mixed = functional.layer_norm(mixed, mixed.shape[-1:])
            views.append(self.projection(self._drop(mixed)))
        words = torch.cat([self._drop(view, _VIEW_DROPOUT, shared=2) for view in views], dim=2)
        states = inputs = self._drop(torch.cat([self.root.expand(len(words), 1, -1), words], dim=1))
        layers = []
        for lstm in self.context:
            states = self._drop(lstm(states, lengths + 1))
            layers.append(states)
        for_tags = torch.cat([layers[0], inputs], dim=2)
        roles = self._drop(functional.leaky_relu(self.roles(sum(layers)), 0.1))
        dependent, head, *for_relations = roles.split([_ARC_WIDTH] * 2 + [_RELATION_WIDTH] * 2, 2)
        arcs = self._arc_scores(dependent, head, lengths)
        return Reading(arcs, self.upos(for_tags), self.feats(for_tags), *for_relations)

    def _arc_scores(self, dependent: Tensor, head: Tensor, lengths: Tensor) -> Tensor:
        places = torch.arange(head.shape[1], device=head.device)
        offsets = places - places[:, None]
        buckets = (offsets.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST).expand(len(head), -1, -1)
        scores = self.arc(dependent) @ head.mT + self.distance(dependent).gather(2, buckets)
        is_barred = (places > lengths[:, None, None]) | (offsets == 0)
        return scores.float().masked_fill(is_barred, -1e9)

    def relations(self, reading: Reading, heads: Tensor) -> Tensor:
        """Score each relation for the arcs to `heads`, and no others: [sentences, positions, …]."""
        chosen = reading.as_head.take_along_dim(heads[..., None], dim=1)
        dependent, head = (
            functional.pad(x, (0, 1), value=1) for x in (reading.as_dependent, chosen)
        )
        return (torch.tensordot(dependent, self.relation, dims=1) * head[:, :, None]).sum(dim=3)

    def _drop(self, states: Tensor, rate: float = _DROPOUT, shared: int = 1) -> Tensor:
        """Use one mask along an axis: by default, for all the words of a sentence."""
        if not self.training:
            return states
        shape = [1 if axis == shared else size for axis, size in enumerate(states.shape)]
        return states * functional.dropout(states.new_ones(shape), rate)


class _BiLSTM(nn.Module):
    """Two plain LSTMs. Torch's packed sequences would forgo its fast CPU kernels."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.onward, self.back = (
            nn.LSTM(inputs, _STATE_WIDTH // 2, batch_first=True) for _ in range(2)
        )

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        places = torch.arange(states.shape[1], device=states.device)
        rows = torch.arange(len(states), device=states.device)[:, None]
        mirror = (lengths[:, None] - 1 - places) % states.shape[1]  # padding stays at the end
        backward = self.back(states[rows, mirror])[0][rows, mirror]
        return torch.cat([self.onward(states)[0], backward], dim=2)
