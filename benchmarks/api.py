"""Milliseconds for an API to add one message, and to give a page of 25 that hold a word."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

from benchmarks import report
from benchmarks.sites import lineup
from benchmarks.sites.site import Site
from benchmarks.triage import row

REQUESTS = 30


def timings(site: Site, chosen: Namespace) -> list[object]:
    project, numbers = lineup.project_with_pool(site, chosen), count()
    if [site.search(project, word) for word in ("dlo", "xylophone")] != [25, 0]:
        raise RuntimeError(f"{site.name} did not search.")
    actions: list[Callable[[], object]] = [
        partial(site.search, project, "dlo"),
        partial(site.search, project, "xylophone"),
        lambda: site.add_message(project, f"Nou bezwen dlo {next(numbers)}"),
    ]
    return [site.name, *(row("", action, REQUESTS, rest=0.1)[1] for action in actions)]


def measure(chosen: Namespace) -> Iterator[list[object]]:
    for site in lineup.sites(chosen):
        with site:
            yield timings(site, chosen)


if __name__ == "__main__":
    header = ["", "a common word", "a word that none has", "add a message"]
    report.print_table(header, measure(lineup.arguments(100_000)))
