"""CoNLL-U: exact round trips, agreement with the official validator, and splitting raw text."""

import csv
import gzip
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

from benchmarks import report
from ml_core.data.readers import RecordReader, read_trees
from ml_core.data.trees import conllu
from ml_core.data.trees.checks import checked
from ml_core.data.trees.splitting import split
from ml_core.errors import InputError
from ml_core.metrics.attachment import attachment_scores

EXAMPLE_FILES = ("gold", "udpipe")
SPLIT_FILES = ("wo_wtb", "ta_ttb", "ug_udt", "mr_ufal", "hu_szeged", "en_ewt", "vi_vtb")


def round_trips(folder: Path) -> Iterator[list[object]]:
    paths = sorted(folder.glob("*.conllu.gz"))
    exact = sentences = flagged = 0
    for path in paths:
        pairs = list(checked(RecordReader(path).sentences()))
        written = "".join(conllu.chunks(sentence for sentence, _ in pairs))
        exact += written.encode() == gzip.decompress(path.read_bytes())
        sentences += len(pairs)
        flagged += sum(bool(problems) for _, problems in pairs)
    yield [len(paths), exact, sentences, flagged]


def outcome(path: Path) -> str:
    try:
        is_flagged = any(problems for _, problems in list(checked(RecordReader(path).sentences())))
    except InputError:
        return "refused"
    return "flagged" if is_flagged else "accepted"


def verdicts(folder: Path) -> Iterator[list[object]]:
    with (folder / "VERDICTS.tsv").open() as table:
        cases = list(csv.DictReader(table, delimiter="\t"))
    outcomes: dict[str, Counter[str]] = {}
    for case in cases:
        verdict = "passes" if case["upstream_verdict"] == "PASSED" else "fails"
        level = case["level"] if int(case["level"]) <= 2 else "3 or above"
        outcomes.setdefault(f"{verdict} at level {level}", Counter())[
            outcome(folder / case["file"])
        ] += 1
    for name, counts in sorted(outcomes.items()):
        yield [name, counts["refused"], counts["flagged"], counts["accepted"]]


def f1(expected: list[str], found: list[str]) -> float:
    """Compare two cuttings of one text, by where each piece starts and ends."""
    wanted, given = (
        set(pairwise(accumulate((len("".join(p.split())) for p in pieces), initial=0)))
        for pieces in (expected, found)
    )
    return 200 * len(wanted & given) / (len(wanted) + len(given))


def splitting(folder: Path) -> Iterator[list[object]]:
    for name in SPLIT_FILES:
        gold = list(RecordReader(folder / f"{name}-ud-test.conllu.gz").sentences())
        texts = [sentence.text for sentence in gold]
        found = [[form for form, _ in tokens] for tokens in split(" ".join(texts))]
        forms = [token.form for sentence in gold for token in sentence.tokens()]
        tokens = f1(forms, [form for sentence in found for form in sentence])
        yield [f"`{name}`", tokens, f1(texts, ["".join(sentence) for sentence in found])]


def official_example(folder: Path) -> Iterator[list[object]]:
    gold, parsed = (read_trees(next(folder.glob(f"*{name}*.conllu*"))) for name in EXAMPLE_FILES)
    scores = attachment_scores(gold, parsed)
    yield [f"{100 * scores[key]:.2f}" for key in ("las", "uas", "upos")]


if __name__ == "__main__":
    data = report.data_parser().parse_args().data
    header = ["files", "the same, byte for byte", "sentences", "flagged"]
    report.print_table(header, round_trips(data / "treebanks"))
    header = ["the validator's verdict", "refused", "flagged", "accepted"]
    report.print_table(header, verdicts(data / "conllu-cases"))
    report.print_table(["treebank", "tokens", "sentences"], splitting(data / "treebanks"))
    report.print_table(["LAS", "UAS", "UPOS"], official_example(data / "conllu-cases/eval"))
