"""Writing a part of a project as the file that a method would be given on the command line."""

from pathlib import Path

from ml_core.active.near_copies import leaks_among
from ml_core.data.records import Record
from ml_core.data.writers import delimited_chunks, write_records, write_sentences
from ml_core.errors import InputError
from webapp.learning.sampling import held_out_labels
from webapp.methods.parts import UNLABELLED, VOTES
from webapp.projects.models import HELD_OUT, Project, Use
from webapp.review.exporting import votes_by_item
from workers.corpus import Corpus, sentences_of


def write_part(project: Project, part: str, stem: Path) -> Path:
    if part == VOTES:
        return _write_votes(project, stem.with_suffix(".tsv"))
    if project.is_treebank:
        corpus, path = Corpus(project), stem.with_suffix(".conllu")
        entries = {Use.TRAIN: corpus.train, Use.SOURCE: corpus.source, Use.DEV: corpus.dev()}
        chosen = corpus.candidates(0) if part == UNLABELLED else entries[Use(part)]
        write_sentences(sentences_of(chosen), path)
        return path
    if not (records := _records(project, part)):
        raise InputError("all of that part of the project is held out, or too like what is.")
    write_records(records, stem.with_suffix(".jsonl"))
    return stem.with_suffix(".jsonl")


def _records(project: Project, part: str) -> list[Record]:
    items = project.items.filter(use=part, label__gt="")
    if part == UNLABELLED:
        items = project.items.filter(use=Use.TRAIN, label="")
    rows = items.order_by("pk").values_list("pk", "external_id", "text", "label")
    is_dev = part == Use.DEV
    sampled = held_out_labels(project, [Use.DEV]) if is_dev else {}
    records = [
        Record(text, name or f"item-{pk}", label or None)
        for pk, name, text, label in rows
        if not is_dev or pk in sampled
    ]
    held_out = project.items.filter(use__in=() if is_dev else HELD_OUT).values_list(
        "text", flat=True
    )
    leaks = leaks_among([record.text for record in records], list(held_out))
    return [record for record, is_leak in zip(records, leaks, strict=True) if not is_leak]


def _write_votes(project: Project, path: Path) -> Path:
    rows = [
        (f"item-{item}", voter, label)
        for item, votes in votes_by_item(project).items()
        for voter, is_counted, label in votes
        if is_counted
    ]
    path.write_text(
        "".join(delimited_chunks([("item", "informant", "label"), *rows], "\t")), "utf-8"
    )
    return path
