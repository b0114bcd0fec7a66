from typing import Any

from django.core.management.base import BaseCommand

from webapp.operations.upgrading import upgrade


class Command(BaseCommand):
    help = "Bring the database up to this version, as a web process does when it starts."
    requires_system_checks = ()

    def handle(self, **options: Any) -> None:
        upgrade()
