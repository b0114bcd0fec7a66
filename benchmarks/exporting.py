"""Server CPU to export a whole pool."""

from argparse import Namespace
from collections.abc import Iterator

from benchmarks import report
from benchmarks.sites import lineup
from benchmarks.sites.dragoman import Dragoman

REPEATS = 3


def measure(chosen: Namespace) -> Iterator[list[object]]:
    for site in lineup.sites(chosen):
        with site:
            project = lineup.project_with_pool(site, chosen)
            with site.cpu_seconds() as spent:
                rows = min(site.export_all(project) for _ in range(REPEATS))
            memory = site.peak_megabytes() if isinstance(site, Dragoman) else ""
            yield [site.name, rows, spent() / REPEATS, memory]


if __name__ == "__main__":
    header = ["", "rows", "CPU, s", "web process's peak, MB"]
    report.print_table(header, measure(lineup.arguments(10_000)))
