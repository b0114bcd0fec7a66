"""Server CPU and waiting time to import a CSV file."""

import time
from argparse import Namespace
from collections.abc import Iterator

from benchmarks import report
from benchmarks.sites import lineup
from benchmarks.sites.dragoman import Dragoman


def measure(chosen: Namespace) -> Iterator[list[object]]:
    content = lineup.pool_csv(chosen.data, chosen.size)
    for site in lineup.sites(chosen):
        with site:
            site.import_csv(site.create_project(), b"text\nthe workers are warm\n")
            project, started = site.create_project(), time.monotonic()
            with site.cpu_seconds() as spent:
                site.import_csv(project, content)
            memory = site.peak_megabytes("files") if isinstance(site, Dragoman) else ""
            yield [site.name, spent(), time.monotonic() - started, memory]


if __name__ == "__main__":
    header = ["", "CPU, s", "wait, s", "worker's peak, MB"]
    report.print_table(header, measure(lineup.arguments(100_000)))
