"""Making tokens, and knowing them again."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from webapp.accounts.models import User
from webapp.api.models import Token

MAX_TOKENS = 50
_PREFIX = "dgm_"  # so that a leaked one can be told for what it is
_USE_NOTED_EVERY = timedelta(minutes=1)


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def issue(token: Token) -> str:
    """Save the token and return its secret, which cannot be had again."""
    secret = _PREFIX + secrets.token_urlsafe(32)
    token.secret_hash, token.password_mark = hashed(secret), hashed(token.user.password)
    token.save()
    return secret


def of(user: User) -> list[Token]:
    """Return those that work, and forget the rest."""
    user.tokens.exclude(password_mark=hashed(user.password)).delete()
    return list(user.tokens.select_related("project").order_by("-pk"))


def with_secret(secret: str) -> Token | None:
    tokens = Token.objects.filter(secret_hash=hashed(secret), user__is_active=True)
    token, now = tokens.select_related("user").first(), timezone.now()
    if not token or token.password_mark != hashed(token.user.password):
        return None
    if not token.used_at or token.used_at < now - _USE_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(used_at=now)
    return token
