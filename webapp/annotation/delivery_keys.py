"""Keys that let a phone hand in one person's answers after their sign-in has ended.

A key fetches nothing. It is kept only beside unsent answers, and a new password cancels it.
"""

from datetime import timedelta

from django.core import signing
from django.core.exceptions import PermissionDenied
from django.utils.crypto import salted_hmac

from webapp.accounts.models import User
from webapp.projects.models import Membership

LIFETIME = timedelta(days=30)
_SALT = "delivery"


def key_for(member: Membership, user: User) -> str:
    return signing.dumps([member.project_id, member.pk, _mark_of(user)], salt=_SALT)


def member_with(key: str, project_id: int) -> Membership | None:
    """Return None if the key is one of ours, and its project has been erased."""
    try:
        project, number, mark = signing.loads(key, salt=_SALT, max_age=LIFETIME)
    except signing.BadSignature as error:
        raise PermissionDenied from error
    members = Membership.objects.filter(pk=number, project=project, project__is_erased=False)
    member = members.select_related("user", "project").first()
    is_cancelled = member and (mark != _mark_of(member.user) or not member.user.is_active)
    if is_cancelled or project != project_id:
        raise PermissionDenied
    return member


def _mark_of(user: User) -> str:
    return salted_hmac(_SALT, user.password, algorithm="sha256").hexdigest()[:16]
