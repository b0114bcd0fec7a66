"""What Label Studio and doccano put around a text and its label."""

from collections.abc import Sequence
from typing import Any

from ml_core.data.labels import majority_of_any, standard_label
from ml_core.data.tables import cell_text

# The columns of Label Studio's flat exports that say nothing of the text.
_BOOKKEEPING = {"annotation_id", "annotator", "created_at", "updated_at", "lead_time"}


def as_plain_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Reduce an entry of either tool's JSON to its data and people's label. Others pass through."""
    if isinstance(fields.get("data"), dict) and isinstance(fields.get("annotations"), list):
        # Its predictions and drafts are nobody's label.
        task = {"id": fields.get("id"), "data": fields["data"]}
        label = _agreed(fields["annotations"])
        return task | {"label": label} if label else task
    if fields.get("Comments") == []:
        del fields["Comments"]
    if isinstance(fields.get("label"), list) and len(fields["label"]) <= 1:
        fields["label"] = next(iter(fields["label"]), None)
    return fields


def label_column(free: Sequence[str]) -> str | None:
    """Label Studio names it after its control, so it is the one that is left over."""
    rest = [name for name in free if name not in _BOOKKEEPING]
    return rest[0] if len(rest) == 1 and {"annotation_id", "annotator"} <= set(free) else None


def _agreed(annotations: list[Any]) -> str:
    """Take the ground truth if it is marked, or else the majority."""
    given = [a for a in _objects(annotations) if not a.get("was_cancelled") and _choices(a)]
    deciding = [a for a in given if a.get("ground_truth")] or given
    return majority_of_any([standard_label(", ".join(_choices(a))) for a in deciding])


def _choices(annotation: dict[str, Any]) -> list[str]:
    values = _objects([result.get("value") for result in _objects(annotation.get("result"))])
    lists = (value["choices"] for value in values if isinstance(value.get("choices"), list))
    return [cell_text(choice) for choices in lists for choice in choices]


def _objects(entries: object) -> list[dict[str, Any]]:
    return [e for e in entries if isinstance(e, dict)] if isinstance(entries, list) else []
