"""What any answer carries, and the two that every kind of project takes: flags and notes."""

from typing import Annotated, Literal

from django.utils import timezone
from pydantic import AfterValidator, BaseModel, Field

from ml_core.data.tables import cell_text
from webapp.annotation.models import Action, Annotation, Concern, Reason
from webapp.config import sql
from webapp.projects.models import Membership

MAX_NOTE = 1000
_MAX_MILLISECONDS = 3_600_000


def cut_to(length: int) -> AfterValidator:
    """Too much is cut to size, since a refusal would hold up every answer behind this one."""
    return AfterValidator(lambda text: cell_text(text)[:length])


Token = Annotated[str, Field(pattern=r"^[0-9a-f]{8,64}$")]
ItemId = Annotated[int, Field(ge=0, lt=2**63)]
Note = Annotated[str, cut_to(MAX_NOTE)]
Time = Annotated[int, AfterValidator(lambda time: min(max(time, 0), _MAX_MILLISECONDS))]


class Answer(BaseModel):
    token: Token
    item: ItemId
    order: float = 0  # when it was given, in milliseconds by the browser's clock
    milliseconds: Time | None = None
    flag: Literal[Reason.UNREADABLE, Reason.LANGUAGE] = Reason.UNREADABLE
    note: Note = ""


def annotate(
    member: Membership, item: int, token: str, action: Action, label: str = "", **more: object
) -> int | None:
    """Add an annotation and return its id, or None if this token has been seen."""
    return sql.add(
        Annotation,
        item_id=item,
        author_id=member.user_id,
        token=token,
        action=action.value,
        label=label,
        created_at=timezone.now(),
        **more,
    )


def remark(member: Membership, answer: Answer, action: Action) -> int | None:
    """Keep a flag or a note as `annotate` does, and show it to the reviewers."""
    flag = answer.flag.value if action == Action.FLAG else ""
    if added := annotate(member, answer.item, answer.token, action, flag, note=answer.note):
        concern = {"project_id": member.project_id, "reason": flag or Reason.NOTE.value}
        sql.add(Concern, item_id=answer.item, is_grave=False, **concern)
    return added


def take_back(flag: Annotation) -> None:
    """Call this once the flag is undone."""
    alike = flag.item.annotations.filter(action=Action.FLAG, label=flag.label, undone_by=None)
    if not alike.exists():
        flag.item.concerns.filter(reason=flag.label).delete()
