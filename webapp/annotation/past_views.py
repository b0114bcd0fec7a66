"""A member's own past answers, to look over, correct and add notes to."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Min, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from webapp.accounts.forms import CreditForm
from webapp.annotation.answers import LabelAnswer, record
from webapp.annotation.forms import ActForm
from webapp.annotation.leases import Hand
from webapp.annotation.models import Action, Annotation, Purpose
from webapp.annotation.remarks import Answer, remark
from webapp.projects.models import Membership
from webapp.treebank.joining import not_joined_away

_ITEMS_A_PAGE = 20


def past(request: HttpRequest, member: Membership) -> HttpResponse:
    page = Paginator(_worked_on(member), _ITEMS_A_PAGE).get_page(request.GET.get("page"))
    ids = list(page)
    items = member.project.items.in_bulk(ids)
    labels = dict(member.votes.filter(item__in=ids).values_list("item", "label"))
    own = Annotation.objects.filter(item__in=ids, author=member.user_id, undone_by=None)
    remarks = own.filter(action__in=[Action.NOTE, Action.FLAG]).order_by("pk")
    rows = [
        {
            "item": items[pk],
            "label": labels.get(pk),
            "remarks": [remark for remark in remarks if remark.item_id == pk],
            "form": ActForm(auto_id=f"%s-{pk}"),
        }
        for pk in ids
    ]
    credit = CreditForm(initial={"is_credited": member.is_credited})
    context = {"member": member, "page": page, "rows": rows, "credit": credit}
    context["choices"] = member.project.choices
    return render(request, "annotation/past.html", context)


@require_POST
def correct(request: HttpRequest, member: Membership, item_id: int) -> HttpResponse:
    item = get_object_or_404(member.project.items, pk=item_id, pk__in=_worked_on(member, item_id))
    form, label = ActForm(request.POST), request.POST.get("label")
    if form.is_valid():
        token, note = form.cleaned_data["token"], form.cleaned_data["note"]
        with transaction.atomic():
            member.project.lock()
            if label and not member.project.is_treebank:
                answer = LabelAnswer(token=token, item=item.pk, action=Action.LABEL, label=label)
                record(Hand(member, device=0), [answer])
            if note:
                remark(member, Answer(token=f"{token}0", item=item.pk, note=note), Action.NOTE)
    response = redirect("past", member.project_id)
    response["Location"] += f"?{request.GET.urlencode()}#item-{item.pk}"
    return response


@require_POST
def credit(request: HttpRequest, member: Membership) -> HttpResponse:
    member.is_credited = bool(CreditForm(request.POST)["is_credited"].data)
    member.save(update_fields=["is_credited"])
    messages.success(request, _("Saved."))
    return redirect("past", member.project_id)


def _worked_on(member: Membership, item_id: int | None = None) -> QuerySet[Annotation, int]:
    """Return item ids in the order that they were first answered, the latest first."""
    actions = [Action.LABEL, Action.SAVE, Action.FLAG, Action.NOTE]
    own = Annotation.objects.filter(author=member.user_id, action__in=actions, undone_by=None)
    own = own.filter(item__project=member.project, **({"item": item_id} if item_id else {}))
    own = own.exclude(item__in=member.votes.filter(purpose=Purpose.PRACTICE).values("item"))
    own = own.filter(not_joined_away(member.project, "item__label"))
    return (
        own.values("item")
        .annotate(first=Min("pk"))
        .order_by("-first")
        .values_list("item", flat=True)
    )
