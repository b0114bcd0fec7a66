"""From asking for a dataset to its file, in each format; erasing a message; and a backup."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import report
from benchmarks.sites import lineup
from benchmarks.sites.site import wait_until

FORMATS = ("csv", "jsonl", "parquet", "hugging-face", "xlsx")


def measure(chosen: Namespace) -> Iterator[list[object]]:
    with lineup.dragoman() as site:
        project, lead = site.create_project(), site.people[0]
        base = f"/projects/{project}"
        # Encoding would take the processors for the whole run.
        lead.post(f"{base}/settings/", data={"name": "Pool", "strategy": "auto", "encoder": "none"})
        site.import_csv(project, lineup.pool_csv(chosen.data, chosen.size))

        def is_made(number: int) -> bool:
            return f"Download version {number}" in lead.get(f"{base}/export/").text

        def timed(
            name: str, path: str, fields: dict[str, str], is_done: Callable[[], object]
        ) -> list:
            started = time.monotonic()
            lead.post(base + path, data=fields)
            wait_until(is_done)
            return [name, time.monotonic() - started, site.peak_megabytes("exports")]

        for number, name in enumerate(FORMATS, start=1):
            fields = {"format": name, "content": "all", "is_for_publishing": "on"}
            yield timed(name, "/export/", fields, partial(is_made, number))
        yield timed("erase a message", "/items/1/erase/", {}, lambda: True)

        for command in "backup", "restore":
            started = time.monotonic()
            if site.run(command, site.folder / "backup.zip").wait():
                raise RuntimeError(f"The {command} failed.")
            yield [command, time.monotonic() - started, ""]
            site.data = site.folder / "restored"


if __name__ == "__main__":
    header = ["", "seconds", "the worker's peak so far, MB"]
    report.print_table(header, measure(lineup.arguments(100_000)))
