import socket
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from webapp.jobs.recovery import live_workers


class Command(BaseCommand):
    help = "Fail unless a worker on this machine has answered lately. For a health check."
    requires_system_checks = ()

    def handle(self, **options: Any) -> None:
        if not live_workers().filter(name__endswith=f"@{socket.gethostname()}").exists():
            raise CommandError("No worker on this machine is answering.")
