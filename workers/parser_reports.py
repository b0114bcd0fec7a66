"""Scoring a treebank's parser: today's figures, the curve, and the trees that it disputes."""

from collections import defaultdict

from ml_core.active.tree_loop import TreeLoop
from ml_core.active.tree_queries import disputes
from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import Sentence, letters_of
from ml_core.metrics.attachment import attachment_scores, errors_by_relation
from ml_core.parsing.examples import Example
from ml_core.parsing.parser import Parser
from webapp.learning.curve import MIN_TEST_ITEMS, CurvePoint
from webapp.projects.models import Project
from webapp.treebank.models import Snapshot, TreeState
from webapp.treebank.reports import DisputedArc, Report
from workers.corpus import Corpus, Entry, sentences_of

_DISPUTES_KEPT = 40
_GROWTH_BETWEEN_POINTS = 1.4
_MAX_POINTS = 10
MIN_HEADS_TO_TRACE = 800


def report_on(
    project: Project, loop: TreeLoop, corpus: Corpus, train: list[Example], test: list[Example]
) -> tuple[Report, Snapshot | None]:
    """Also return a snapshot, if the parser has learned all that it has."""
    report = Report(
        has_parser=bool(loop.parser),
        trees=sum(example.teaches for example in train),
        heads=sum(example.head_count for example in train),
        source_trees=len(corpus.source),
        is_settled=loop.is_settled,
        test_count=sum(entry.state == TreeState.FINISHED for entry in corpus.test),
    )
    if not loop.parser:
        return report, None
    now = snapshot_of(project, loop.parser, report.heads, corpus.test, test)
    if report.test_count >= MIN_TEST_ITEMS:
        gold, parsed = _paired(corpus.test, now)
        report.scores = attachment_scores(gold, parsed)
        report.errors = errors_by_relation(gold, parsed)
        earlier = project.snapshots.filter(heads__lt=report.heads).order_by("heads")
        points = (_point(corpus.test, snapshot) for snapshot in [*earlier, now])
        report.curve = [point for point in points if point]
    report.disputes = _disputed(loop.parser, corpus.train, train)
    return report, now if loop.is_settled else None


def snapshot_of(
    project: Project, parser: Parser, heads: int, entries: list[Entry], examples: list[Example]
) -> Snapshot:
    parses: defaultdict[str, str] = defaultdict(str)
    parsed = parser.parse_examples(sentences_of(entries), examples)
    for entry, sentence in zip(entries, parsed, strict=True):
        parses[str(entry.item)] += conllu.dumps([Sentence(sentence.nodes)])
    return Snapshot(project=project, heads=heads, parses=parses)


def keep(project: Project, snapshot: Snapshot | None) -> None:
    """Store it as a point of the curve, unless there is one just before it."""
    if not (snapshot and snapshot.parses):
        return
    near = (snapshot.heads / _GROWTH_BETWEEN_POINTS, snapshot.heads)
    if not project.snapshots.filter(heads__range=near).exists():
        snapshot.save()
        oldest = project.snapshots.order_by("-heads").values_list("pk", flat=True)[_MAX_POINTS:]
        project.snapshots.filter(pk__in=list(oldest)).delete()


def lacks_earlier_points(report: Report) -> bool:
    """That happens when the trees, or the test sentences, came all at once."""
    is_traced = any(0 < point.labels <= report.heads / 2 for point in report.curve)
    return bool(report.curve) and report.heads >= MIN_HEADS_TO_TRACE and not is_traced


def _paired(test: list[Entry], snapshot: Snapshot) -> tuple[list[Sentence], list[Sentence]]:
    """Return the finished test trees whose text the snapshot parsed, and its parses of them."""
    finished: defaultdict[int, list[Sentence]] = defaultdict(list)
    for entry in test:
        if entry.state == TreeState.FINISHED:
            finished[entry.item].append(entry.sentence)
    gold, parsed = [], []
    for item, sentences in finished.items():
        then = conllu.loads(snapshot.parses.get(str(item), ""))
        if letters_of(then) == letters_of(sentences):
            gold += sentences
            parsed += then
    return gold, parsed


def _point(test: list[Entry], snapshot: Snapshot) -> CurvePoint | None:
    gold, parsed = _paired(test, snapshot)
    if 2 * len(gold) < sum(entry.state == TreeState.FINISHED for entry in test):
        return None  # the test has changed too much since
    scores = attachment_scores(gold, parsed)
    return CurvePoint(snapshot.heads, scores["las"], scores["las_low"], scores["las_high"])


def _disputed(parser: Parser, entries: list[Entry], examples: list[Example]) -> list[DisputedArc]:
    """Return each finished tree's most disputed arc. It must not sway held-out trees."""
    offsets, offset = [], 0
    for row, entry in enumerate(entries):
        offset = offset if row and entries[row - 1].item == entry.item else 0
        offsets.append(offset)
        offset += len(examples[row].forms)
    found: dict[int, DisputedArc] = {}
    for _, row, place, head, relation in disputes(parser, examples):
        entry, forms = entries[row], ("", *examples[row].forms)
        if entry.state == TreeState.FINISHED and entry.item not in found:
            word = entry.sentence.words[place]
            found[entry.item] = DisputedArc(
                item=entry.item,
                token=entry.token,
                place=offsets[row] + place,
                word=word.form,
                given=(word.deprel, forms[int(word.head)]),
                proposed=(relation, forms[head]),
            )
    return list(found.values())[:_DISPUTES_KEPT]
