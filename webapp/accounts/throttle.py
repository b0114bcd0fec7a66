"""Limits on guessing passwords and on making accounts."""

import unicodedata
from datetime import timedelta

from django.db.models import Count
from django.http import HttpRequest
from django.utils import timezone

from ml_core.data.text import digest
from webapp.accounts.models import Knock

WINDOW = timedelta(minutes=15)
# One stranger must not be able to lock someone out, and a room of phones may share an address.
FOR_A_NAME_AT_AN_ADDRESS, FOR_A_NAME, FOR_AN_ADDRESS, JOINS_FROM_AN_ADDRESS = 8, 40, 100, 200


def knock(limits: dict[int, int]) -> list[Knock]:
    """Note a try, and return its rows; or nothing, if it is one too many.

    It is noted before it is counted, so that tries made at the same moment all count.
    """
    now = timezone.now()
    Knock.objects.filter(expires_at__lt=now).delete()
    knocks = Knock.objects.bulk_create(Knock(key=key, expires_at=now + WINDOW) for key in limits)
    counts = Knock.objects.filter(key__in=limits).values_list("key").annotate(Count("pk"))
    if any(count > limits[key] for key, count in counts):
        forgive(knocks)
        return []
    return knocks


def forgive(knocks: list[Knock]) -> None:
    Knock.objects.filter(pk__in=[knock.pk for knock in knocks]).delete()


def for_signing_in(request: HttpRequest, name: str) -> dict[int, int]:
    name, address = unicodedata.normalize("NFKC", name).strip().upper(), _address(request)
    return {
        digest(f"both {address} {name}"): FOR_A_NAME_AT_AN_ADDRESS,
        digest(f"name {name}"): FOR_A_NAME,
        digest(f"address {address}"): FOR_AN_ADDRESS,
    }


def for_joining(request: HttpRequest) -> dict[int, int]:
    return {digest(f"join {_address(request)}"): JOINS_FROM_AN_ADDRESS}


def _address(request: HttpRequest) -> str:
    return request.META.get("REMOTE_ADDR", "")
