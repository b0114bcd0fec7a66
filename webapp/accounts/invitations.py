"""Making and redeeming one-time links."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from webapp.accounts.models import Invitation, User
from webapp.projects.models import Membership, Project, Role

LIFETIME = timedelta(days=7)


def invite(project: Project | None, role: str = "") -> str:
    """Return a new link's token. Only its hash is kept."""
    token = secrets.token_urlsafe(24)
    Invitation.objects.create(
        token_hash=_hash(token), project=project, role=role, expires_at=timezone.now() + LIFETIME
    )
    return token


def invite_first_account() -> str | None:
    """Return a token while nobody administers this installation. Earlier ones stop working."""
    Invitation.objects.filter(project=None).delete()
    return None if User.objects.filter(is_superuser=True).exists() else invite(None)


def find(token: str) -> Invitation | None:
    return Invitation.objects.filter(token_hash=_hash(token), expires_at__gt=timezone.now()).first()


@transaction.atomic
def redeem(invitation: Invitation, user: User) -> bool:
    """Let a new or existing user in. Return False if someone else used the link first."""
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        return False
    user.is_superuser |= invitation.project is None
    user.save()
    if invitation.project:
        membership, _ = Membership.objects.get_or_create(project=invitation.project, user=user)
        if invitation.role == Role.LEAD:
            membership.role = Role.LEAD
            membership.save()
    return True


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
