"""Keys that let a phone hand in one person's answers after their sign-in has ended.

A key fetches nothing. It is kept only beside unsent answers, and a new password cancels it.
"""

from datetime import timedelta

from django.core import signing

from webapp.accounts.models import User
from webapp.projects.models import Admission, Membership

LIFETIME = timedelta(days=30)


def key_for(member: Membership, user: User) -> str:
    return _signer(user).sign(str(member.pk))


def member_with(key: str, project_id: int) -> Membership | None:
    number = key.partition(":")[0]
    members = Membership.objects.filter(project=project_id, admission=Admission.ADMITTED)
    found = members.filter(user__is_active=True).select_related("user", "project")
    member = found.filter(pk=number).first() if number.isdecimal() else None
    try:
        return member if member and _signer(member.user).unsign(key, LIFETIME) else None
    except signing.BadSignature:
        return None


def _signer(user: User) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=f"delivery {user.password}")
