"""Every version of a sentence, and of the neighbours that were joined away beside it."""

from webapp.annotation.models import Annotation
from webapp.treebank.answers import neighbours
from webapp.treebank.models import Revision, Tree
from webapp.treebank.storing import trees_of

_VERSIONS_SHOWN = 100


def history_of(tree: Tree) -> list[dict[str, str]]:
    """Return who gave each version, and its CoNLL-U, the latest first."""
    before, after = neighbours(tree)
    stretch = trees_of(tree.project).filter(item__upload=tree.item.upload_id).order_by("pk")
    stretch = stretch.filter(pk__gt=before.pk) if before else stretch
    stretch = stretch.filter(pk__lt=after.pk) if after else stretch
    revisions = Revision.objects.filter(annotation__item__in=stretch.values("pk")).exclude(
        conllu=""
    )
    latest = revisions.select_related("annotation__author", "annotation__upload").order_by("-pk")
    imported = f"As imported from {tree.item.upload.name}"
    return [
        *({"by": _source_of(r.annotation), "conllu": r.conllu} for r in latest[:_VERSIONS_SHOWN]),
        *({"by": imported, "conllu": other.imported} for other in stretch),
    ]


def _source_of(annotation: Annotation) -> str:
    who = annotation.author or (annotation.upload and annotation.upload.name)
    return f"{who}, {annotation.created_at:%d %b %Y, %H:%M} UTC"
