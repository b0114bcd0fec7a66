"""200 informants, each labelling every three seconds during an import and retraining.

One project on PostgreSQL and Redis grows from 10,000 messages to `--size`, tenfold at a time.
"""

import json
import sys
import time
from argparse import Namespace
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks import report, triage
from benchmarks.sites import lineup
from benchmarks.sites.crowd import Crowd
from benchmarks.sites.production import Production
from benchmarks.sites.site import wait_until

INFORMANTS, PACE, ARRIVING, SECONDS = 200, 3, 24, 60
Figures = dict[str, object]


def logged(site: Production, since: int) -> list[dict]:
    lines = site.log.read_bytes()[since:].split(b"\n")[:-1]
    return [json.loads(line) for line in lines if line.startswith(b"{")]


def wait_for_a_refit(site: Production) -> None:
    """Scoring asks for one as it ends."""
    for kind in "score", "fit":
        asked = set(site.rows(f"SELECT id FROM jobs_job WHERE kind = '{kind}'"))
        while asked & set(site.rows("SELECT id FROM jobs_job WHERE state != 'failed'")):
            time.sleep(0.5)
    if failures := site.rows("SELECT cause FROM jobs_job WHERE state = 'failed'"):
        raise RuntimeError(failures)


def grow(site: Production, project: int, chosen: Namespace, size: int) -> Figures:
    ((count,),) = site.rows("SELECT COUNT(*) FROM projects_item")
    content = lineup.pool_csv(chosen.data, size - count, seed=size)
    started = time.monotonic()
    site.import_file(project, f"{size}.csv", content)
    imported = time.monotonic()
    wait_until(lambda: site.rows("SELECT 1 FROM learning_modelstate WHERE active_id > 0"))
    wait_for_a_refit(site)
    return {
        "importing up to it, s": imported - started,
        "then ranking it, s": time.monotonic() - imported,
    }


def under_load(site: Production, project: int, chosen: Namespace, size: int) -> Figures:
    content, since = (
        lineup.pool_csv(chosen.data, size // 10, seed=size + 1),
        site.log.stat().st_size,
    )
    with Crowd(site, project, PACE, ARRIVING) as crowd:
        time.sleep(ARRIVING)
        site.start_import(project, f"more-{size}.csv", content)
        time.sleep(SECONDS)
        wait_until(lambda: not site.rows("SELECT 1 FROM jobs_job WHERE kind = 'import'"))
    wait_for_a_refit(site)
    lines = logged(site, since)
    refits = [line["seconds"] for line in lines if line.get("kind") == "fit"]
    queries = [line["queries"] for line in lines if line.get("route", "").endswith("/answers/")]
    waits = np.percentile(crowd.waits, [50, 95, 99, 100]) * 1000
    return {
        "labels": len(crowd.waits),
        "errors": len(crowd.errors) + sum(line["level"] != "info" for line in lines),
        "items given twice": crowd.given_twice,
        **dict(zip(["median, ms", "p95", "p99", "slowest"], map(round, waits), strict=True)),
        "queries a label, median and most": f"{np.median(queries):.0f}, {max(queries)}",
        "refit, median and longest, s": f"{np.median(refits):.1f}, {max(refits):.1f}",
    }


def pages(site: Production, project: int) -> Figures:
    figures: Figures = {}
    for name, path in triage.PAGES.items():
        since = site.log.stat().st_size
        for _ in range(5):
            site.people[0].get(f"/projects/{project}/{path}")
        lines = [line for line in logged(site, since) if "route" in line]
        milliseconds, queries = np.median([[n["ms"], n["queries"]] for n in lines], axis=0)
        figures[f"{name}: ms (queries)"] = f"{milliseconds:,.0f} ({queries:.0f})"
    return figures


def sizes(site: Production) -> Figures:
    ((stored,),) = site.rows("SELECT pg_database_size(current_database())")
    workers = {f"`{q}` worker, MB": site.peak_megabytes(q) for q in ("files", "encode", "fast")}
    return {"web process, MB": site.peak_megabytes(), **workers, "database, MB": stored // 10**6}


def main(chosen: Namespace) -> None:
    table, pools = defaultdict(list), [10**n for n in range(4, len(str(chosen.size)))]
    with Production(Path(sys.prefix), INFORMANTS) as site:
        project = site.create_project()
        for size in pools:
            figures = grow(site, project, chosen, size) | under_load(site, project, chosen, size)
            figures |= pages(site, project) | sizes(site)
            print(figures, file=sys.stderr, flush=True)
            for name, value in figures.items():
                table[name].append(value)
    report.print_table(["pool", *pools], ([name, *values] for name, values in table.items()))


if __name__ == "__main__":
    main(lineup.arguments(1_000_000))
