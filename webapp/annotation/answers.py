"""Keeping what informants send about messages."""

from typing import Annotated, Literal

from webapp.annotation import labels, votes
from webapp.annotation.checks import mark
from webapp.annotation.leases import Hand
from webapp.annotation.models import Action, Annotation, Purpose
from webapp.annotation.remarks import Answer, Token, annotate, cut_to, remark, take_back
from webapp.config import sql
from webapp.jobs.live import publish
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import Membership
from webapp.triage import confirmations, reopening


class LabelAnswer(Answer):
    action: Literal[Action.LABEL, Action.SKIP, Action.UNDO, Action.FLAG, Action.NOTE, Action.PASS]
    label: str = ""
    undoes: Token | None = None
    confirms: bool = False  # the label answers a request, and these two come with it
    translation: Annotated[str, cut_to(confirmations.MAX_TRANSLATION)] = ""
    place: Annotated[str, cut_to(confirmations.MAX_PLACE)] = ""


def record(hand: Hand, answers: list[LabelAnswer]) -> list[str]:
    """Keep each answer once, whether or not its lease still runs. Return the tokens refused.

    Call this inside a transaction that has locked the project.
    """
    refused = [answer.token for answer in answers if not _record(hand, answer)]
    if any(answer.action in (Action.LABEL, Action.UNDO) for answer in answers):
        request_job(hand.member.project_id, Kind.FIT)
    if any(answer.confirms or answer.label in hand.member.project.alarming for answer in answers):
        publish(hand.member.project_id)  # the lead's list must not wait for the refit
    return refused


def _record(hand: Hand, answer: LabelAnswer) -> bool:
    member, project = hand.member, hand.member.project
    is_ours_to_ask = sql.select(
        """SELECT 1 FROM projects_item WHERE id = %(item)s AND id <= %(last)s
             AND project_id = %(project)s AND use IN ('train', 'dev', 'test')""",
        item=answer.item,
        last=project.last_item_id,
        project=project.pk,
    )
    if not is_ours_to_ask:
        return False
    if answer.action == Action.UNDO:
        return _undo(hand, answer)
    if answer.action == Action.PASS:
        confirmations.decline(member, answer.item)
        publish(project.pk)
        return True
    if answer.action == Action.LABEL:
        if answer.label not in project.label_set.names:
            return False
        added = _label(member, answer)
    elif answer.action == Action.SKIP:
        added = annotate(member, answer.item, answer.token, Action.SKIP)
    else:
        added = remark(member, answer, answer.action)
    if added and answer.action != Action.NOTE:
        hand.release(answer.item)
    return True


def _label(member: Membership, answer: LabelAnswer) -> int | None:
    item, label, time = answer.item, answer.label, answer.milliseconds
    if added := annotate(member, item, answer.token, Action.LABEL, label, milliseconds=time):
        _count(member, item, votes.cast(member, item, added, label))
        if label in member.project.alarming:
            reopening.after_a_call(item)
        if answer.confirms:
            confirmations.keep(item, added, answer.translation, answer.place)
    return added


def _undo(hand: Hand, answer: LabelAnswer) -> bool:
    member = hand.member
    own = Annotation.objects.filter(item=answer.item, author=member.user_id, undone_by=None)
    undoable = own.filter(action__in=[Action.LABEL, Action.SKIP, Action.FLAG])
    undone = undoable.filter(token=answer.undoes).first()
    if not undone:
        return own.filter(token=answer.token).exists()  # a repeat
    annotate(member, answer.item, answer.token, Action.UNDO, undoes_id=undone.pk)
    if undone.action == Action.FLAG:
        take_back(undone)
    if vote := member.votes.filter(item=answer.item).first():
        if earlier := own.filter(action=Action.LABEL).order_by("pk").last():
            votes.cast(member, answer.item, earlier.pk, earlier.label)
        else:
            vote.delete()
        _count(member, answer.item, vote.purpose)
    hand.hold([answer.item])
    return True


def _count(member: Membership, item: int, purpose: str) -> None:
    if purpose == Purpose.LABEL:
        labels.settle(member.project, [item])
    elif purpose == Purpose.CHECK:
        mark(member, labels.grades)
