"""Every version of a sentence, and of the neighbours that were joined away beside it."""

from django.utils.translation import gettext as _

from webapp.annotation.models import Annotation
from webapp.projects.models import Membership
from webapp.treebank.joining import neighbours
from webapp.treebank.models import Revision, Tree
from webapp.treebank.showing import text_for
from webapp.treebank.storing import trees_of

_VERSIONS_SHOWN = 100


def history_of(member: Membership, tree: Tree) -> list[dict[str, str]]:
    """Return who gave each version, and its CoNLL-U, the latest first."""
    before, after = neighbours(tree)
    stretch = trees_of(tree.project).filter(item__upload=tree.item.upload_id).order_by("pk")
    stretch = stretch.filter(pk__gt=before.pk) if before else stretch
    stretch = stretch.filter(pk__lt=after.pk) if after else stretch
    revisions = Revision.objects.filter(annotation__item__in=stretch.values("pk")).exclude(
        conllu=""
    )
    latest = revisions.select_related("annotation__author", "annotation__upload").order_by("-pk")
    imported = _("As imported from %(file)s") % {"file": tree.item.upload.name}
    versions = [(_source_of(r.annotation), r.conllu) for r in latest[:_VERSIONS_SHOWN]]
    versions += [(imported, other.imported) for other in stretch]
    return [{"by": by, "conllu": text_for(member, text)} for by, text in versions]


def _source_of(annotation: Annotation) -> str:
    who = annotation.author or (annotation.upload and annotation.upload.name)
    return f"{who}, {annotation.created_at:%Y-%m-%d %H:%M} UTC"
