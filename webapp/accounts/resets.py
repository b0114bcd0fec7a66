"""Links with which someone chooses a new password. A lead makes them, since there is no e-mail."""

from datetime import timedelta

from django.core import signing

from webapp.accounts.models import User
from webapp.projects.models import Admission, Membership, Role

LIFETIME = timedelta(hours=24)


def may_reset(lead: User, user: User) -> bool:
    """Whoever makes the link can use it, so it must open nothing that is not theirs already."""
    led = lead.memberships.filter(role=Role.LEAD, admission=Admission.ADMITTED).values("project")
    rights = user.memberships.exclude(admission=Admission.REMOVED)
    theirs = rights.filter(project__in=led).exclude(role=Role.LEAD)
    return not user.is_superuser and 0 < theirs.count() == rights.count()


def token_for(lead: Membership, user: User) -> str:
    return _signer(user).sign(f"{user.pk}.{lead.user_id}")


def user_with(token: str) -> User | None:
    """The token dies with the old password, and if the user has since gained rights elsewhere."""
    user_id = token.partition(".")[0]
    try:
        user = User.objects.get(pk=user_id)
        lead_id = _signer(user).unsign(token, LIFETIME).partition(".")[2]
    except (User.DoesNotExist, ValueError, signing.BadSignature):
        return None
    return user if may_reset(User.objects.get(pk=lead_id), user) else None


def _signer(user: User) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=f"reset {user.password}", sep="~")
