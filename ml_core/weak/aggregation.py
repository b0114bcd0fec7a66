"""`aggregate-votes`: one label for each item, from several people's."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from ml_core.data.labels import BY_URGENCY
from ml_core.data.limits import MAX_CONFUSION_CELLS, MAX_LABELS
from ml_core.data.readers import RecordReader
from ml_core.data.votes import Vote, read_votes
from ml_core.data.writers import delimited_chunks
from ml_core.errors import InputError
from ml_core.progress import Progress, silent
from ml_core.weak import dawid_skene
from ml_core.weak.dawid_skene import Ballots, Skills

_TIE = 1e-9


class Verdict(NamedTuple):
    label: str
    confidence: float
    votes: int


@dataclass(frozen=True)
class Aggregator:
    classes: list[str]
    voters: list[str]
    skills: Skills | None  # None for a majority vote

    base_model = (None, None)

    def decide(self, votes: Sequence[Vote]) -> dict[str, Verdict]:
        """Return each item's verdict, which is always a label that someone gave it."""
        if not votes:
            return {}
        items, ballots = _numbered(votes, self.voters, self.classes)
        shares = beliefs = dawid_skene.shares(ballots, len(self.classes))
        if self.skills:
            strangers = [dawid_skene.unknown_voter(len(self.classes))]
            confusions = np.concatenate([self.skills.confusions, strangers])
            beliefs = dawid_skene.posteriors(ballots, Skills(self.skills.prior, confusions))
        later_wins_ties = _TIE * np.arange(len(self.classes))
        winners = np.where(shares > 0, beliefs + later_wins_ties, -1).argmax(axis=1)
        confidences = beliefs[np.arange(len(items)), winners].tolist()
        rows = zip(items, winners, confidences, np.bincount(ballots.items).tolist(), strict=True)
        return {item: Verdict(self.classes[won], *rest) for item, won, *rest in rows}

    def predict_file(self, reader: RecordReader, progress: Progress = silent) -> Iterator[str]:
        verdicts = self.decide(read_votes(reader)).items()
        rows = ([item, v.label, f"{v.confidence:.4f}", str(v.votes)] for item, v in verdicts)
        return delimited_chunks(chain([["id", "label", "confidence", "votes"]], rows), "\t")

    def evaluate(self, gold: Sequence[Vote], progress: Progress = silent) -> dict[str, float]:
        right = {vote.item: vote.gold.casefold() for vote in gold if vote.gold}
        if not right:
            raise InputError('there is nothing to score against. Add a column named "gold".')
        verdicts = self.decide(gold)
        hits = sum(verdicts[item].label.casefold() == label for item, label in right.items())
        return {"accuracy": hits / len(right), "count": len(right)}

    def write_files(self, folder: Path) -> None:
        names = json.dumps({"classes": self.classes, "voters": self.voters}, ensure_ascii=False)
        (folder / "names.json").write_text(names, "utf-8")
        if self.skills:
            arrays = {name: np.ascontiguousarray(a) for name, a in self.skills._asdict().items()}
            save_file(arrays, folder / "skills.safetensors")

    @classmethod
    def read_files(cls, folder: Path) -> Self:
        path = folder / "skills.safetensors"
        skills = Skills(**load_file(path)) if path.exists() else None
        return cls(**json.loads((folder / "names.json").read_text("utf-8")), skills=skills)


def aggregate_votes(
    train: Sequence[Vote],
    dev: Sequence[Vote] = (),
    *,
    rule: str = "dawid-skene",
    order: Sequence[str] = (),
    known: Mapping[str, str] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Aggregator:
    """Learn how far to trust each voter. `known` gives the label of any items that are settled."""
    labels = {vote.label for vote in train}.union((known or {}).values())
    ranked = [label for label in order or BY_URGENCY if order or label in labels]
    classes = [*sorted(labels.difference(ranked)), *ranked]
    voters = sorted({vote.voter for vote in train})
    if len(classes) > MAX_LABELS or len(voters) * len(classes) ** 2 > MAX_CONFUSION_CELLS:
        raise InputError(
            f"{len(classes):,} different labels are too many for {len(voters):,} voters. Check "
            "which column holds the labels (--label-column)."
        )
    if rule == "majority" or not train:
        return Aggregator(classes, voters, None)
    items, ballots = _numbered(train, voters, classes)
    settled = {
        row: classes.index(known[item]) for row, item in enumerate(items) if known and item in known
    }
    return Aggregator(classes, voters, dawid_skene.estimate(ballots, len(classes), settled))


def _numbered(
    votes: Sequence[Vote], voters: Sequence[str], classes: Sequence[str]
) -> tuple[list[str], Ballots]:
    """Keep each person's last vote on an item. Voters who are not listed share the next number."""
    latest = {(vote.item, vote.voter): vote.label for vote in votes}
    items = list(dict.fromkeys(item for item, _ in latest))
    item_rows, voter_rows, columns = (
        {name: number for number, name in enumerate(names)} for names in (items, voters, classes)
    )
    if strange := set(latest.values()).difference(classes):
        raise InputError(f'the label "{min(strange)}" was not among the votes that were weighed.')
    return items, Ballots(
        np.array([item_rows[item] for item, _ in latest]),
        np.array([voter_rows.get(voter, len(voters)) for _, voter in latest]),
        np.array([columns[label] for label in latest.values()]),
    )
