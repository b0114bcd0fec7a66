"""A trained parser: words in, tags and a tree out."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ml_core.catalog.encoders import NO_ENCODER
from ml_core.catalog.parsing import ParserSettings
from ml_core.data.readers import RecordReader
from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import BLANK, Sentence
from ml_core.metrics.attachment import attachment_scores
from ml_core.nn.hub import fetch, identify
from ml_core.nn.loading import device
from ml_core.nn.word_encoder import WordEncoder
from ml_core.parsing.decoder import best_heads
from ml_core.parsing.examples import Example, Inventory, encode, reading_batches
from ml_core.parsing.network import LABEL_AXES, ParserNetwork, Reading
from ml_core.progress import Progress, silent

_SENTENCES_PER_CHUNK = 500


def encoder_for(
    settings: ParserSettings,
    revision: str | None = None,
    tuned: Path | None = None,
    progress: Progress = silent,
) -> WordEncoder | None:
    """Load the encoder that the settings name, or its `tuned` copy."""
    if settings.encoder == NO_ENCODER:
        return None
    folder = tuned or fetch(settings.encoder, revision, progress)
    encoder = WordEncoder(folder, settings.merge, settings.layers, not settings.fine_tune)
    named = (settings.encoder, revision) if tuned else identify(settings.encoder, folder)
    encoder.base_model = named
    return encoder


class Parser(nn.Module):
    def __init__(
        self, settings: ParserSettings, inventory: Inventory, encoder: WordEncoder | None
    ) -> None:
        super().__init__()
        self.settings, self.inventory, self.encoder = settings, inventory, encoder
        self.base_model = encoder.base_model if encoder else (None, None)
        shape = (len(encoder.layers), encoder.width) if encoder else (0, 0)
        self.network = ParserNetwork(*shape, *map(len, vars(inventory).values()))
        self.to(device()).eval()

    def inherit(self, weights: dict[str, Tensor], inventory: Inventory) -> None:
        """Go on from another network's weights, though it may have known other labels."""
        own = self.network.state_dict()
        for name, earlier in weights.items():
            if name not in LABEL_AXES:
                own[name].copy_(earlier)
                continue
            field, axis = LABEL_AXES[name]
            rows = dict(zip(getattr(inventory, field), earlier.unbind(axis), strict=True))
            for place, label in enumerate(getattr(self.inventory, field)):
                if label in rows:
                    own[name].select(axis, place).copy_(rows[label])

    def examples(self, sentences: Iterable[Sentence]) -> list[Example]:
        examples = [Example.of(sentence) for sentence in sentences]
        encode(examples, self.encoder)
        return examples

    def forward(self, batch: Sequence[Example]) -> Reading:
        vectors = None
        if self.encoder:
            is_tuned = self.settings.fine_tune
            each = (
                self.encoder([e.forms for e in batch]) if is_tuned else [e.vectors for e in batch]
            )
            vectors = pad_sequence(each, batch_first=True).to(device())
        spellings = pad_sequence([example.spellings for example in batch], batch_first=True)
        lengths = torch.tensor([len(example.forms) for example in batch])
        return self.network(vectors, spellings.to(device()), lengths.to(device()))

    def parse(
        self, sentences: Iterable[Sentence], progress: Progress = silent
    ) -> Iterator[Sentence]:
        """Yield each sentence with its UPOS, FEATS, HEAD and DEPREL predicted from its forms."""
        remaining, done = iter(sentences), 0
        while chunk := list(islice(remaining, _SENTENCES_PER_CHUNK)):
            yield from self.parse_examples(chunk, self.examples(chunk))
            done += len(chunk)
            progress("Parsing", done, 0)

    @torch.no_grad()
    def parse_examples(
        self, sentences: Sequence[Sentence], examples: Sequence[Example]
    ) -> list[Sentence]:
        parsed = {}
        for batch in reading_batches(examples):
            reading = self([examples[row] for row in batch])
            heads = torch.zeros(reading.arcs.shape[:2], dtype=torch.long)
            for place, scores in enumerate(reading.arcs.log_softmax(dim=2).cpu().numpy()):
                size = 1 + len(examples[batch[place]].forms)
                heads[place, 1:size] = torch.from_numpy(best_heads(scores[:size, :size]))
            relations = self.network.relations(reading, heads.to(device()))
            upos, feats, labels = (
                s.argmax(2).cpu() for s in (reading.upos, reading.feats, relations)
            )
            answers = torch.stack([upos, feats, heads, labels], dim=2).tolist()
            for row, answer in zip(batch, answers, strict=True):
                parsed[row] = self._annotated(sentences[row], answer)
        return [parsed[row] for row in range(len(sentences))]

    def _annotated(self, sentence: Sentence, answers: list[list[int]]) -> Sentence:
        """Fill in the answers. An enhanced graph is dropped, as it belongs to another tree."""
        nodes = []
        for node in sentence.nodes:
            if node.is_word:
                tag, bundle, head, relation = answers[int(node.id)]
                node = node._replace(
                    upos=self.inventory.upos[tag],
                    feats=self.inventory.feats[bundle],
                    head=str(head),
                    deprel=self.inventory.relations[relation] if head else "root",
                    deps=BLANK,
                )
            if not node.is_empty:
                nodes.append(node)
        return Sentence(nodes, list(sentence.comments), sentence.line)

    def predict_file(self, reader: RecordReader, progress: Progress = silent) -> Iterator[str]:
        return conllu.chunks(self.parse(reader.sentences(), progress))

    def evaluate(self, gold: Sequence[Sentence], progress: Progress = silent) -> dict[str, float]:
        return attachment_scores(gold, list(self.parse(gold, progress)))

    def write_files(self, folder: Path) -> None:
        save_file(self.network.cpu().state_dict(), folder / "weights.safetensors")
        self.network.to(device())
        if self.encoder and self.settings.fine_tune:
            self.encoder.network.save_pretrained(folder / "encoder")
            self.encoder.tokenizer.save_pretrained(folder / "encoder")
        name, revision = self.base_model
        description = {
            "settings": {**self.settings.model_dump(), "encoder": name or NO_ENCODER},
            "encoder_revision": revision,
            "inventory": vars(self.inventory),
        }
        (folder / "parser.json").write_text(json.dumps(description, indent=2))

    @classmethod
    def read_files(cls, folder: Path) -> Self:
        description = json.loads((folder / "parser.json").read_text())
        settings = ParserSettings(**description["settings"])
        inventory, revision = Inventory(**description["inventory"]), description["encoder_revision"]
        tuned = folder / "encoder" if settings.fine_tune else None
        parser = cls(settings, inventory, encoder_for(settings, revision, tuned))
        parser.network.load_state_dict(load_file(folder / "weights.safetensors"))
        return parser
