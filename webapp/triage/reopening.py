"""News that puts a handled message back on its list. Call these in a transaction."""

from django.utils import timezone

from ml_core.data.text import is_retweet
from webapp.config import sql
from webapp.projects.models import Upload, Use


def after_a_call(item: int) -> None:
    """Unless the lead knew that it was called urgent when they handled it."""
    sql.execute(
        """UPDATE triage_handling SET reopened_at = %(now)s
           WHERE item_id = %(item)s AND reopened_at IS NULL AND NOT was_called""",
        item=item,
        now=timezone.now(),
    )


def after_copies(upload: Upload) -> None:
    """The same words again may mean that no help came, or that someone else needs it."""
    handled = upload.project.handlings.filter(reopened_at=None)
    copies = upload.items.filter(use=Use.COPY, fingerprint__in=handled.values("item__fingerprint"))
    again = {
        place for place, text in copies.values_list("fingerprint", "text") if not is_retweet(text)
    }
    handled.filter(item__fingerprint__in=again).update(reopened_at=timezone.now())
