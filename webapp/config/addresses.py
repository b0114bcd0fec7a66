"""The addresses by which phones can reach this computer."""

import ipaddress
import socket
from urllib.parse import urlsplit

import psutil
from django.conf import settings
from django.http import HttpRequest

_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "vethernet", "tun", "utun", "wg")


def on_the_network(host: str) -> list[str]:
    """Return what a server that listens on `host` is known by, the likeliest first."""
    if not ipaddress.ip_address(host).is_unspecified:
        return [] if ipaddress.ip_address(host).is_loopback else [in_a_url(host)]
    is_up = {name: state.isup for name, state in psutil.net_if_stats().items()}
    found = [
        (name.lower().startswith(_VIRTUAL), not address.is_private, str(address))
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family == socket.AF_INET and is_up.get(name)
        if not (address := ipaddress.ip_address(entry.address)).is_loopback
        if not address.is_link_local
    ]
    return [address for *_, address in sorted(found)]


def in_a_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def is_local(url: str) -> bool:
    name = urlsplit(url).hostname or ""
    return name in ("localhost", "::1", "0.0.0.0") or name.startswith("127.")


def link_for_phones(request: HttpRequest, path: str) -> str:
    """A lead at the laptop itself knows it as localhost, which no phone does."""
    url = urlsplit(request.build_absolute_uri(path))
    if is_local(url.geturl()) and (addresses := on_the_network(settings.HOST)):
        url = url._replace(netloc=addresses[0] + (f":{url.port}" if url.port else ""))
    return url.geturl()
