"""The lead's desk on a large pool: from a new message to its score on screen, and each page."""

import itertools
import shutil
import statistics
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import Page, sync_playwright

from benchmarks import report
from benchmarks.label_page import open_page
from benchmarks.sites import lineup
from benchmarks.sites.dragoman import Dragoman
from benchmarks.sites.site import wait_until
from ml_core.data.readers import read_records

HEADER = ["", "median, ms", "slowest, ms"]
ARRIVALS, LOOKS = 12, 12
PAGES = {
    "Messages": "items/",
    "a word that no message has": "items/?q=xylophone",
    "two common words in Sinhala": "items/?q=සහ+කර",
    "a word, a label, a day and a column": "items/?q=dlo&label=:none&since=2020-01-01&"
    "column=town&value=town+7",
    "one informant’s": "items/?informant=1",
    "Triage": "triage/",
    "Model": "model/",
    "Overview": "",
}
_IS_SCORED = """words => [...document.querySelectorAll("#lists li")]
  .some(row => row.textContent.includes(words) && row.textContent.includes("% likely"))"""


def row(name: str, action: Callable[[], object], count: int, rest: float = 0) -> list[object]:
    times = []
    for _ in range(count):
        time.sleep(rest)
        started = time.monotonic()
        action()
        times.append(round(1000 * (time.monotonic() - started)))
    return [name, round(statistics.median(times)), max(times)]


def arrivals(site: Dragoman, project: int, page: Page, chosen: Namespace) -> Iterator[list[object]]:
    """Each comes while the refit that the one before set off may still be running."""
    records = read_records(chosen.data / "urgency/haiti/source.en.tsv")
    texts = (f"No. {number}: {r.text}" for number, r in enumerate(itertools.cycle(records)))

    def shown(text: str) -> None:
        page.wait_for_function(_IS_SCORED, arg=text.partition(":")[0] + ":", polling=20)

    def by_api() -> None:
        site.add_message(project, text := next(texts))
        shown(text)

    def by_upload() -> None:
        lines = list(itertools.islice(texts, 50))
        site.start_import(project, "new.txt", "\n".join(lines).encode())
        shown(lines[-1])

    def tried() -> None:
        url, body = f"/api/projects/{project}/predictions", {"texts": [next(texts)]}
        site.program.post(url, json=body).json()["predictions"].pop()

    yield row("one message by the API, to its score on screen", by_api, ARRIVALS, rest=1.3)
    yield row("an upload of 50, likewise", by_upload, ARRIVALS, rest=1.3)
    yield row("a typed text, to its answer", tried, ARRIVALS)


def measure_on(site: Dragoman, project: int, chosen: Namespace) -> Iterator[list[object]]:
    for name, path in PAGES.items():
        yield row(name, partial(site.people[0].get, f"/projects/{project}/{path}"), LOOKS)
    with sync_playwright() as playwright:
        page, _ = open_page(
            playwright.chromium.launch(executable_path=shutil.which("chromium")), site
        )
        page.goto(f"{site.url}/projects/{project}/triage/")
        yield from arrivals(site, project, page, chosen)


def project_with_columns(site: Dragoman, chosen: Namespace) -> int:
    project = site.create_project()
    header, *lines = lineup.pool_csv(chosen.data, chosen.size).splitlines()
    rows = (b"%s,town %d,%d" % (line, n % 50, 34000000 + n) for n, line in enumerate(lines))
    site.import_csv(project, b"\n".join([header + b",town,sender", *rows]))
    return project


def measure(chosen: Namespace) -> Iterator[list[object]]:
    with lineup.dragoman() as site:
        project = project_with_columns(site, chosen)
        wait_until(lambda: "% likely" in site.panel(project, "urgent"))
        list(itertools.islice(site.labelling(project, site.people[0]), 2000))
        time.sleep(30)  # for the last refit
        yield from measure_on(site, project, chosen)
        site.export_all(project)
        yield ["the web process’s peak after an export, MB", "", site.peak_megabytes()]


if __name__ == "__main__":
    report.print_table(HEADER, measure(lineup.arguments(100_000)))
