"""What each part of a treebank's live page shows."""

from django.db.models import Sum

from ml_core.catalog.encoders import NO_ENCODER
from webapp.jobs.models import Kind, State
from webapp.learning import curve
from webapp.learning.panels import Context, next_items
from webapp.projects.held_out import ONE_IN
from webapp.projects.models import Project, Use
from webapp.treebank.models import ParserState, TreeState
from webapp.treebank.reports import Report
from webapp.treebank.storing import own_trees, trees_of

_DISPUTES_SHOWN = 8
_RELATIONS_SHOWN = 6


def latest_report(project: Project) -> Report:
    stored = ParserState.objects.filter(project=project).values_list("report", flat=True)
    return Report(**stored.first() or {})


def parser(project: Project) -> Context:
    report = latest_report(project)
    jobs = project.jobs.exclude(state=State.FAILED)
    return {
        "report": report,
        "chart": curve.draw(report.curve) if len(report.curve) > 1 else None,
        "min_tests": curve.MIN_TEST_ITEMS,
        "trees_until_score": max(0, curve.MIN_TEST_ITEMS - report.test_count) * ONE_IN,
        "is_too_small": project.items.filter(use=Use.TEST).count() < curve.MIN_TEST_ITEMS,
        "errors": report.errors[:_RELATIONS_SHOWN],
        "other_errors": report.errors[_RELATIONS_SHOWN:],
        "training": jobs.filter(kind=Kind.PARSE).order_by("state").first(),
        "has_trees": trees_of(project).exclude(state=TreeState.RAW).exists(),
        "is_tracing": jobs.filter(kind=Kind.CURVE).exists(),
    }


def progress(project: Project) -> Context:
    report = latest_report(project)
    states = own_trees(project).exclude(state=TreeState.RAW).values_list("state")
    disputed = trees_of(project).in_bulk([d.item for d in report.disputes])
    standing = [d for d in report.disputes if disputed[d.item].token == d.token]
    return {
        "counts": dict(states.annotate(Sum("sentence_count"))),
        "verdict": curve.verdict(report.curve, "heads") if report.curve else None,
        "next_items": next_items(project),
        "disputes": standing[:_DISPUTES_SHOWN],
        "can_tune": report.has_parser
        and not report.encoder_trouble
        and project.encoder != NO_ENCODER,
        "tuning_job": project.jobs.exclude(state=State.FAILED).filter(kind=Kind.TUNE).first(),
        "tuning": project.tunings.filter(encoder=project.encoder).order_by("pk").last(),
    }
