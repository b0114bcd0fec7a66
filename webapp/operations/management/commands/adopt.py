from typing import Any

from django.core.management.base import BaseCommand

from webapp.operations import belonging


class Command(BaseCommand):
    help = "Make the present secret key and storage this database's, after changing either."
    requires_system_checks = ()

    def handle(self, **options: Any) -> None:
        belonging.adopt()
        self.stdout.write("This key and this storage are now the installation's.")
