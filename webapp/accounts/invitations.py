"""Making and redeeming links. The database alone is not enough to work one out."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from webapp.accounts.models import Invitation, User
from webapp.jobs.live import publish
from webapp.projects.models import Admission, Membership, Project, Role

LIFETIME = timedelta(days=7)


def invite(
    project: Project | None,
    role: str = "",
    lifetime: timedelta = LIFETIME,
    needs_admission: bool = True,
) -> str:
    """Return a new link's token. An informants' link serves many people; any other serves one."""
    invitation = Invitation(
        seed=secrets.token_hex(16),
        project=project,
        role=role,
        is_reusable=role == Role.INFORMANT,
        needs_admission=needs_admission,
        expires_at=timezone.now() + lifetime,
    )
    invitation.token_hash = _hash(token_of(invitation))
    invitation.save()
    return token_of(invitation)


def token_of(invitation: Invitation) -> str:
    return salted_hmac("invitation", invitation.seed, algorithm="sha256").hexdigest()[:24]


def invite_first_account(is_alone: bool = True) -> str | None:
    """Return a token while nobody administers this installation.

    Earlier ones stop working, unless other web processes may just have printed them.
    """
    is_claimed = User.objects.filter(is_superuser=True).exists()
    if is_alone or is_claimed:
        Invitation.objects.filter(project=None).delete()
    return None if is_claimed else invite(None)


def current() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


def find(token: str) -> Invitation | None:
    return current().filter(token_hash=_hash(token)).first()


def consent_of(project: Project) -> str:
    return project.consent or _(
        "You will read texts that may be distressing, and that may name people in danger. Do not "
        "copy or share them.\n\nThis project keeps your answers, your name and how long you take. "
        "Your answers train its models and may be published, with your name only if you choose. "
        "You can stop at any time."
    )


@transaction.atomic
def redeem(invitation: Invitation, user: User, is_credited: bool = False) -> bool:
    """Let a new or existing user in, or put them in line. Return False if the link is gone."""
    row = current().filter(pk=invitation.pk)
    if not (row.exists() if invitation.is_reusable else row.delete()[0]):
        return False
    project = invitation.project
    if not project:
        user.is_superuser = True
        Invitation.objects.filter(project=None).delete()
    user.save()
    if project:
        # A link must not undo a lead's refusal or removal, so anyone known already has to wait.
        waits = invitation.needs_admission or project.memberships.filter(user=user).exists()
        joining = {
            "role": invitation.role,
            "admission": Admission.WAITING if waits else Admission.ADMITTED,
            "consent": consent_of(project),
            "consented_at": timezone.now(),
            "is_credited": is_credited,
        }
        Membership.objects.update_or_create(joining, project=project, user=user)
        publish(project.pk)
    return True


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
