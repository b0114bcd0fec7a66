"""Where an informant's next items come from, and in what order the sources take turns."""

from collections.abc import Iterator

from ml_core.data.text import digest
from webapp.config import sql
from webapp.projects.held_out import ONE_IN
from webapp.projects.models import Membership

# However many second opinions are owed, messages that nobody has read must go on being read.
_UNREAD_ONE_IN = 4

_IS_UNANSWERED = """
    NOT EXISTS (SELECT 1 FROM annotation_vote WHERE item_id = item.id AND member_id = %(member)s)
    AND NOT EXISTS (
      SELECT 1 FROM annotation_annotation skip
      WHERE skip.item_id = item.id AND skip.author_id = %(user)s
        AND (skip.action IN ('skip', 'flag') OR skip.action = 'pass' AND %(is_quick)s)
        AND NOT EXISTS (SELECT 1 FROM annotation_annotation WHERE undoes_id = skip.id))"""
_IS_FREE = f"""NOT EXISTS (SELECT 1 FROM annotation_lease WHERE item_id = item.id)
    AND {_IS_UNANSWERED}"""
_IS_UNREAD = f"item.label = '' AND item.id <= %(last_item)s AND {_IS_FREE}"
_QUEUED = f"""SELECT item.id FROM annotation_queueentry entry
    JOIN projects_item item ON item.id = entry.item_id
    WHERE entry.project_id = %(project)s AND (entry.has_questions OR NOT %(is_quick)s)
      AND {_IS_UNREAD} ORDER BY entry.id LIMIT %(count)s"""
# In a crowd the walk goes on from a recent lease, or it would pass thousands that others hold.
_START = """COALESCE((SELECT item_id FROM annotation_lease WHERE project_id = %(project)s
    ORDER BY id DESC LIMIT 1 OFFSET 250), 0)"""
_UNQUEUED = [
    f"""SELECT item.id FROM projects_item item
    WHERE item.project_id = %(project)s AND item.use = 'train' AND item.id {side} {_START}
      AND {_IS_UNREAD} AND NOT EXISTS (SELECT 1 FROM annotation_queueentry WHERE item_id = item.id)
    ORDER BY item.id LIMIT %(count)s"""
    for side in (">", "<=")
]
# Adding 0 keeps the planner from walking the whole pool in the order of its fingerprints.
_HELD_OUT = f"""SELECT item.id FROM projects_item item
    WHERE item.project_id = %(project)s AND item.use IN ('dev', 'test') AND {_IS_UNREAD}
    ORDER BY item.fingerprint + 0 LIMIT %(count)s"""
_OWED = """FROM annotation_secondopinion owed JOIN projects_item item ON item.id = owed.item_id
    WHERE owed.project_id = %(project)s AND owed.id > %(given_to)s"""
_SECOND_OPINIONS = f"SELECT item.id {_OWED} AND {_IS_FREE} ORDER BY owed.id LIMIT %(count)s"
_QUESTIONS = f"""SELECT item.id FROM annotation_question question
    JOIN projects_item item ON item.id = question.item_id
    WHERE question.project_id = %(project)s AND question.purpose = %(purpose)s
      AND {_IS_UNANSWERED}
      AND NOT EXISTS (
        SELECT 1 FROM annotation_lease WHERE item_id = item.id AND member_id = %(member)s)
    ORDER BY (item.row_key / 1000 + %(member)s * 37) %% 101 LIMIT %(count)s"""
_ADVANCE = f"""UPDATE projects_membership SET handed_out = handed_out + %(count)s,
      opinions_given_to = COALESCE(
        (SELECT owed.id - 1 {_OWED} AND {_IS_UNANSWERED} ORDER BY owed.id LIMIT 1),
        (SELECT MAX(id) FROM annotation_secondopinion WHERE project_id = %(project)s),
        opinions_given_to)
    WHERE id = %(member)s"""


def _values_for(member: Membership, is_quick: bool) -> dict[str, object]:
    return {
        "project": member.project_id,
        "last_item": member.project.last_item_id,
        "member": member.pk,
        "user": member.user_id,
        "given_to": member.opinions_given_to,
        "is_quick": is_quick,
    }


def draw(member: Membership, count: int, is_quick: bool) -> list[int]:
    """Return up to `count` items. Quick mode takes only what the model has questions about."""
    values = _values_for(member, is_quick)

    def stream(*queries: str, is_open: bool = True, **more: str) -> Iterator[int]:
        """Ask the database only if the stream's turn comes."""
        for query in queries if is_open else ():
            yield from (pk for (pk,) in sql.select(query, count=count, **values, **more))

    is_tested = not member.may_review  # reviewers can look the answers up
    practice = stream(_QUESTIONS, purpose="practice", is_open=is_tested and not is_quick)
    checks = stream(_QUESTIONS, purpose="check", is_open=is_tested)
    # Nobody waits for a model.
    chosen = stream(_QUEUED) if is_quick else stream(_QUEUED, *_UNQUEUED)
    random = stream(_HELD_OUT, is_open=not is_quick)
    owed = stream(_SECOND_OPINIONS, is_open=not is_quick)

    drawn = list(practice)
    turn = member.handed_out
    while len(drawn) < count:
        first = [checks] if _is_a_checks_turn(member, turn) else []
        first += [random] if (turn + 1) % ONE_IN == 0 else []
        first += [owed] if turn % _UNREAD_ONE_IN else []
        item = next((pk for source in (*first, chosen, owed, random) for pk in source), None)
        if item is None:
            break
        drawn.append(item)
        turn += 1
    if turn > member.handed_out:
        sql.execute(_ADVANCE, count=turn - member.handed_out, **_values_for(member, False))
    return drawn


def _is_a_checks_turn(member: Membership, turn: int) -> bool:
    """One turn in each run of so many, at a place that cannot be counted out."""
    run, place = divmod(turn, member.project.check_every)
    return place == digest(f"{member.pk} {run}") % member.project.check_every
