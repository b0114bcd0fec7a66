"""Keys that let a phone hand in one person's answers after their sign-in has ended.

A key fetches nothing. It is kept only beside unsent answers, and a new password cancels it.
"""

from datetime import timedelta

from django.core import signing
from django.db.models import Q

from webapp.accounts.models import User
from webapp.projects.models import Admission, Membership

LIFETIME = timedelta(days=30)


def key_for(member: Membership, user: User) -> str:
    return _signer(user).sign(str(member.pk))


def member_with(key: str, project_id: int) -> Membership | None:
    have_been_in = Q(admission=Admission.ADMITTED) | Q(removed_at__isnull=False)
    members = Membership.objects.filter(have_been_in, project=project_id, user__is_active=True)
    try:
        member = members.select_related("user", "project").get(pk=key.partition(":")[0])
        _signer(member.user).unsign(key, LIFETIME)
    except (Membership.DoesNotExist, ValueError, signing.BadSignature):
        return None
    return member


def _signer(user: User) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=f"delivery {user.password}")
