"""Each process's peak memory, from import through encoding and labelling to export."""

import time
from argparse import Namespace
from collections.abc import Iterator
from itertools import islice

from benchmarks import report
from benchmarks.sites import lineup
from benchmarks.sites.site import wait_until

LABELS = 2000


def measure(chosen: Namespace) -> Iterator[list[object]]:
    with lineup.dragoman() as site:
        project = lineup.project_with_pool(site, chosen)
        wait_until(lambda: "Encoding" not in site.panel(project, "status"), seconds=4 * 3600)
        list(islice(site.labelling(project, site.people[0]), LABELS))
        time.sleep(30)  # for the last refit
        site.export_all(project)
        if "failed" in (status := site.panel(project, "status")):
            raise RuntimeError(status)
        yield ["web", site.peak_megabytes()]
        for queue in "files", "encode", "fast":
            yield [f"`{queue}` worker", site.peak_megabytes(queue)]


if __name__ == "__main__":
    report.print_table(["process", "peak, MB"], measure(lineup.arguments(100_000)))
