"""Each process's peak memory, from import through encoding, labelling and triage to export.

It also prints the table of `triage`, here for a pool that is fully encoded.
"""

import time
from argparse import Namespace
from collections.abc import Iterator
from itertools import islice

from benchmarks import report, triage
from benchmarks.sites import lineup
from benchmarks.sites.site import wait_until

LABELS = 2000


def measure(chosen: Namespace) -> Iterator[list[object]]:
    with lineup.dragoman() as site:
        project = triage.project_with_columns(site, chosen)
        wait_until(lambda: "Encoding" not in site.panel(project, "status"), seconds=4 * 3600)
        list(islice(site.labelling(project, site.people[0]), LABELS))
        time.sleep(30)  # for the last refit
        report.print_table(triage.HEADER, triage.measure_on(site, project, chosen))
        site.export_all(project)
        if "failed" in (status := site.panel(project, "status")):
            raise RuntimeError(status)
        yield ["web", site.peak_megabytes()]
        for queue in "files", "encode", "fast":
            yield [f"`{queue}` worker", site.peak_megabytes(queue)]


if __name__ == "__main__":
    report.print_table(["process", "peak, MB"], list(measure(lineup.arguments(100_000))))
