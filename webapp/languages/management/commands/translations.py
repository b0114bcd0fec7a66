from contextlib import chdir
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, call_command

from ml_core.data.trees.inventory import FEATURES, RELATIONS, UPOS

_NOT_SOURCE = [".*", "tests", "benchmarks", "docs", "dragoman-data"]


class Command(BaseCommand):
    help = "Bring the .po files up to date with the source, and compile them. Needs GNU gettext."

    def handle(self, *arguments: Any, **options: Any) -> None:
        folder = Path(settings.LOCALE_PATHS[0])
        codes = [code for code, _ in settings.LANGUAGES if code != settings.LANGUAGE_CODE]
        # gettext cannot read the TOML file that explains tags, relations and features.
        stand_in = folder.parent / "inventory.py"
        meanings = (UPOS | RELATIONS | FEATURES).items()
        calls = (f"# Translators: explains {name}\n_({meaning!r})\n" for name, meaning in meanings)
        stand_in.write_text("".join(calls), "utf-8")
        try:
            with chdir(folder.parents[2]):
                for domain in "django", "djangojs":
                    call_command(
                        "makemessages",
                        locale=codes,
                        domain=domain,
                        ignore_patterns=_NOT_SOURCE,
                        add_location="file",
                        no_obsolete=True,
                        no_wrap=True,
                        verbosity=0,
                    )
        finally:
            stand_in.unlink()
        with chdir(folder.parent):
            call_command("compilemessages", locale=codes, verbosity=0)
