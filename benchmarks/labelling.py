"""Server CPU for a label and the next item, and what eight informants get done at once."""

import sys
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path

import requests

from benchmarks import report
from benchmarks.sites import lineup
from benchmarks.sites.dragoman import DragomanWithTrust
from benchmarks.sites.site import Site, Visitor

WARM_UP, LABELS = 20, 200
SECONDS, MOST_EACH = 20, 5000


def milliseconds_a_label(site: Site, project: int) -> float:
    # Where items need several labels, as many informants take turns.
    people = site.people[-site.labels_wanted :]
    steps = chain.from_iterable(zip(*(site.labelling(project, p) for p in people), strict=False))
    list(islice(steps, WARM_UP))
    with site.cpu_seconds() as spent:
        count = len(list(islice(steps, LABELS)))
    return 1000 * spent() / count


def all_at_once(site: Site, project: int) -> tuple[float, int, int]:
    """Return labels a second, items that went to too many people, and failed requests."""
    failures: list[Exception] = []
    started = time.monotonic()

    def work(person: Visitor) -> list[int]:
        steps = site.labelling(project, person)
        items: list[int] = []
        while time.monotonic() < started + SECONDS and len(items) < MOST_EACH:
            try:
                items.append(next(steps))
            except requests.RequestException as error:
                failures.append(error)
                steps = site.labelling(project, person)
        return items

    with ThreadPoolExecutor(len(site.people)) as threads:
        shares = list(threads.map(work, site.people))
    speed = sum(map(len, shares)) / (time.monotonic() - started)
    holders = Counter(item for share in shares for item in set(share))
    excess = [item for item, count in holders.items() if count > site.labels_wanted]
    return speed, sum(item not in site.for_everyone for item in excess), len(failures)


def measure(chosen: Namespace) -> Iterator[list[object]]:
    for site in chain([DragomanWithTrust(Path(sys.prefix))], lineup.sites(chosen)):
        with site:
            project = lineup.project_with_pool(site, chosen)
            yield [site.name, milliseconds_a_label(site, project), *all_at_once(site, project)]


if __name__ == "__main__":
    header = ["", "CPU a label, ms", "8 informants, labels/s", "given too often", "failed requests"]
    report.print_table(header, measure(lineup.arguments(100_000)))
