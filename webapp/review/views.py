"""The reviewers' pages."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from ml_core.data.text import direction
from webapp.annotation.forms import ActForm
from webapp.annotation.masking import as_seen_by
from webapp.annotation.models import Purpose, Question, Reason
from webapp.projects.models import ASKED, Item, Membership
from webapp.review import comparison, decisions, queue
from webapp.review.forms import QuestionForm
from webapp.review.history import history_of
from webapp.review.questions import set_question
from webapp.treebank.joining import not_joined_away
from webapp.treebank.panels import latest_report
from webapp.triage.confirmations import translations_of

_ITEMS_A_PAGE = 25
_ALL = "all"


def review(request: HttpRequest, member: Membership) -> HttpResponse:
    project, shown, person = (
        member.project,
        request.GET.get("show", ""),
        request.GET.get("by", "")[:18],
    )
    author = get_object_or_404(project.memberships, pk=person) if person.isdecimal() else None
    if author or shown == _ALL:
        ids = queue.labelled(project, author.pk if author else None)
    else:
        ids = queue.waiting(project, shown if shown in Reason.values else "")
    page = Paginator(ids, _ITEMS_A_PAGE).get_page(request.GET.get("page"))
    items = project.items.prefetch_related("concerns").in_bulk(list(page))
    counts = queue.counts(project)
    titles = project.titles
    context = {
        "member": member,
        "page": page,
        "items": [(items[pk], titles.get(items[pk].label)) for pk in page],
        "shown": _ALL if author else shown,
        "author": author,
        "reasons": [(reason, counts[reason]) for reason in Reason if reason in counts],
    }
    return render(request, "review/queue.html", context)


def item(request: HttpRequest, member: Membership, item_id: int) -> HttpResponse:
    found, form = _item(member, item_id), ActForm(request.POST or None)
    if form.is_valid():
        if _act(request, member, found, **form.cleaned_data):
            return _onward(request, member, found)
        messages.error(request, _("That can no longer be chosen. Look again."))
    question = Question.objects.filter(item=found).values("purpose", "explanation")
    concerns = list(found.concerns.order_by("pk"))
    context = {
        "member": member,
        "item": found,
        "form": form,
        "concerns": concerns,
        "may_dismiss": concerns and all(c.reason != Reason.DISAGREEMENT for c in concerns),
        "history": history_of(member, found),
        "question_form": found.label and QuestionForm(initial=dict(question.first() or {})),
        "next": _next_url(request, member, found),
    }
    if member.project.is_treebank:
        return render(request, "review/trees.html", context | _trees(member, found))
    return render(request, "review/message.html", context | _message(member, found))


@require_POST
def question(request: HttpRequest, member: Membership, item_id: int) -> HttpResponse:
    found, form = _item(member, item_id), QuestionForm(request.POST)
    if form.is_valid() and found.label:
        is_set = set_question(member.project, found, **form.cleaned_data)
        messages.info(request, _("Saved.") if is_set else _("This project has too many questions."))
    return redirect("item", member.project_id, found.pk)


def _item(member: Membership, item_id: int) -> Item:
    items = member.project.items.filter(not_joined_away(member.project), use__in=ASKED)
    return get_object_or_404(items, pk=item_id)


def _act(request: HttpRequest, member: Membership, item: Item, token: str, note: str) -> bool:
    project, chosen = member.project, request.POST.get("choice")
    if "dismiss" in request.POST:
        decisions.dismiss(member, item, token, note)
        return True
    if project.is_treebank:
        texts = {str(version.key): version.text for version in comparison.versions_of(item.tree)}
        return chosen in texts and decisions.decide_tree(member, item, token, texts[chosen], note)
    if chosen not in project.label_set.names:
        return False
    decisions.decide_label(member, item, token, chosen, note)
    return True


def _onward(request: HttpRequest, member: Membership, item: Item) -> HttpResponse:
    """Someone who came from the queue goes on through it."""
    messages.success(request, _("Saved."))
    if "show" not in request.GET:
        return redirect(request.path)
    return redirect(_next_url(request, member, item) or reverse("review", args=[member.project_id]))


def _next_url(request: HttpRequest, member: Membership, item: Item) -> str:
    shown = request.GET.get("show", _ALL)
    if shown not in ("", *Reason.values):
        return ""
    ids = list(queue.waiting(member.project, shown)[:1000])
    later = ids[ids.index(item.pk) + 1 :] if item.pk in ids else ids
    query = urlencode({"show": shown})
    return f"{reverse('item', args=[member.project_id, later[0]])}?{query}" if later else ""


def _message(member: Membership, item: Item) -> dict[str, Any]:
    votes = item.votes.filter(purpose=Purpose.LABEL).select_related("member__user")
    return {
        "text": as_seen_by(member, item.text),
        "translation": as_seen_by(member, item.meta.get("translation", "")),
        "choices": [
            (choice, [vote.member for vote in votes if vote.label == choice.name])
            for choice in member.project.choices
        ],
        "label": member.project.choices_by_name.get(item.label),
        "translations": translations_of([item.pk])[item.pk],
    }


def _trees(member: Membership, item: Item) -> dict[str, Any]:
    versions = comparison.versions_of(item.tree)
    compared = comparison.compared(member, versions)
    doubts = [arc for arc in latest_report(member.project).disputes if arc.item == item.pk]
    return {
        "text": as_seen_by(member, " ".join(sentence.text for sentence in item.tree.sentences)),
        "versions": versions,
        "rows": compared["rows"],
        "start": {"drawings": compared["drawings"], "direction": direction(item.text)},
        "doubt": next((arc for arc in doubts if arc.token == item.tree.token), None),
    }
