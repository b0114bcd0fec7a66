"""The parse job: one turn of a treebank's fast loop, after which it asks for itself if need be."""

from collections import OrderedDict
from itertools import groupby

import numpy as np
from django.core.files.storage import default_storage
from django.utils import timezone

from ml_core.active.tree_loop import TreeLoop
from ml_core.active.tree_queries import questions, queue_order
from ml_core.parsing.examples import Example
from ml_core.parsing.guesses import guesses
from ml_core.parsing.parser import Parser
from webapp.annotation.leases import replace_queue
from webapp.annotation.models import Lease
from webapp.annotation.votes import replace_doubts
from webapp.config import storage
from webapp.jobs.attempts import Attempt
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import Project
from webapp.treebank.models import ParserState, Suggestion, TreeState, Tuning
from webapp.treebank.reports import Report
from webapp.treebank.storing import trees_of
from webapp.treebank.tunings import active_tuning
from workers import parser_reports, parsers
from workers.corpus import Corpus, Entry, sentences_of

QUEUE_LENGTH = 200
_PROJECTS_IN_MEMORY = 2

_loops: OrderedDict[tuple[object, ...], TreeLoop] = OrderedDict()


def run_parse(attempt: Attempt) -> None:
    project = attempt.job.project
    state = ParserState.objects.filter(project=project).first() or ParserState(project=project)
    corpus = Corpus(project)
    if not (corpus.train or corpus.source or state.weights):
        return
    encoder, trouble = parsers.reachable_encoder(project, attempt.report)
    tuning = None if trouble else active_tuning(project)
    key = (project.pk, project.created_at, encoder, tuning)
    # Taken out while in use, so that a turn that fails leaves nothing half done in memory.
    loop = _loops.pop((*key, state.number), None) or parsers.resumed_loop(state, encoder, tuning)

    candidates = corpus.candidates(state.number)
    groups = (corpus.train, corpus.source, corpus.test, candidates)
    train, source, test, pool = loop.examples(*map(sentences_of, groups), progress=attempt.report)
    loop.unlearn(sentences_of(corpus.withheld))
    loop.turn(train, source, attempt.report)

    report, snapshot = parser_reports.report_on(project, loop, corpus, train, test)
    report.encoder_trouble = trouble
    suggestions, queue = _suggest(project, loop.parser, candidates, pool, state.number)
    replaced = state.weights.name
    state.number, state.encoder, state.tuning = state.number + 1, encoder, tuning
    state.report = report.model_dump()
    parsers.write_weights(state, loop)
    with attempt.saving():
        project.lock()
        state.save()
        _store(project, suggestions, queue)
        replace_doubts(project, _still_doubted(project, report))
        parser_reports.keep(project, snapshot)
        _ask_for_more(project, report)
    if replaced:
        default_storage.delete(replaced)
    _drop_unused_tunings(project, tuning)
    _loops[*key, state.number] = loop
    while len(_loops) > _PROJECTS_IN_MEMORY:
        _loops.popitem(last=False)


def _suggest(
    project: Project, parser: Parser | None, entries: list[Entry], pool: list[Example], turn: int
) -> tuple[list[Suggestion], list[int]]:
    """Return the suggestions for what is in hand and for the queue, and the queue itself."""
    if not parser:
        return [], []
    items, guessed = [], []
    rows = zip(entries, pool, guesses(parser, pool), strict=True)
    for (item, token), group in groupby(rows, lambda row: (row[0].item, row[0].token)):
        described, all_words = [], []
        for entry, example, words in group:
            asked = [] if entry.state == TreeState.INVALID else questions(words, example.known)
            all_words += words
            described += [
                {**guess._asdict(), "doubt": round(guess.doubt, 2), "isAsked": place in asked}
                for place, guess in enumerate(words)
            ]
        items.append(Suggestion(item_id=item, project=project, token=token, words=described))
        guessed.append(all_words)
    leases = Lease.objects.filter(project=project, expires_at__gt=timezone.now())
    in_hand = set(leases.values_list("item", flat=True))
    order = queue_order(guessed, project.strategy, np.random.default_rng([project.pk, turn]))
    queue = [items[row].pk for row in order if items[row].pk not in in_hand][:QUEUE_LENGTH]
    kept = in_hand.union(queue)
    return [suggestion for suggestion in items if suggestion.pk in kept], queue


def _store(project: Project, suggestions: list[Suggestion], queue: list[int]) -> None:
    """Leave out the sentences that were edited during the turn. Their own turn is waiting."""
    trees = trees_of(project).filter(pk__in=[suggestion.pk for suggestion in suggestions])
    tokens = dict(trees.values_list("pk", "revision__annotation__token"))
    current = {s.pk: s for s in suggestions if s.token == (tokens[s.pk] or "")}
    # A sentence that was handed out during the turn keeps the suggestions that it had.
    project.suggestions.filter(item__lease=None).delete()
    project.suggestions.filter(pk__in=current).delete()
    Suggestion.objects.bulk_create(current.values())
    questioned = {pk for pk, s in current.items() if any(word["isAsked"] for word in s.words)}
    replace_queue(project, [item for item in queue if item in current], questioned)


def _still_doubted(project: Project, report: Report) -> dict[int, bool]:
    trees = trees_of(project).in_bulk([arc.item for arc in report.disputes])
    return {arc.item: False for arc in report.disputes if trees[arc.item].token == arc.token}


def _ask_for_more(project: Project, report: Report) -> None:
    if not report.is_settled:
        request_job(project.pk, Kind.PARSE)
    elif parser_reports.lacks_earlier_points(report):
        request_job(project.pk, Kind.CURVE)


def _drop_unused_tunings(project: Project, in_use: Tuning | None) -> None:
    """Each is as large as the encoder, so only the one in use and the latest stay on disk."""
    for tuning in project.tunings.exclude(folder="").order_by("-pk")[1:]:
        if tuning != in_use and not tuning.is_active:
            storage.delete_folder(tuning.folder)
            project.tunings.filter(pk=tuning.pk).update(folder="")
