"""The labelling page in Chromium: its size with an empty cache, and key press to next message."""

import shutil
import statistics
from argparse import Namespace
from collections.abc import Iterator

from playwright.sync_api import Browser, CDPSession, Page, sync_playwright

from benchmarks import report
from benchmarks.sites import lineup
from benchmarks.sites.site import Site

PRESSES = 30
READING_MS = 500
SLOW_NETWORK_MS = 400
# The keys that send a label, and where the message stands. doccano needs the mouse to go on.
KEYBOARDS = {
    "Dragoman": (["4"], "#message"),
    "Label Studio": (["1", "Control+Enter"], ".lsf-htx-richtext"),
}
# Resolves with the time from the last key press to the first frame that has another message.
_WATCH = """selector => {
  const text = () => document.querySelector(selector)?.innerText;
  const before = text();
  addEventListener("keydown", event => window.pressedAt = event.timeStamp, true);
  window.waited = new Promise(resolve => {
    const look = () => text() && text() !== before
      ? resolve(performance.now() - window.pressedAt) : requestAnimationFrame(look);
    look();
  });
}"""
_LOOPBACK_ALONE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def open_page(browser: Browser, site: Site) -> tuple[Page, CDPSession]:
    context = browser.new_context()
    cookies = site.people[0].session.cookies.get_dict()
    context.add_cookies([{"name": k, "value": v, "url": site.url} for k, v in cookies.items()])
    page = context.new_page()
    network = context.new_cdp_session(page)
    network.send("Network.enable")
    # Label Studio's server would fetch its tips from another host.
    network.send("Network.setBlockedURLs", {"urls": ["*heidi-tips*"]})
    return page, network


def cold_kilobytes(page: Page, network: CDPSession, url: str) -> int:
    sizes: list[int] = []
    network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    page.goto(url)
    page.get_by_text("Somewhat urgent").first.wait_for()
    page.wait_for_timeout(3000)
    return round(sum(sizes) / 1000)


def median_wait(page: Page, network: CDPSession, site: Site, delay: int) -> float | str:
    if site.name not in KEYBOARDS:
        return ""
    keys, selector = KEYBOARDS[site.name]
    speeds = {"downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", {"offline": False, "latency": delay, **speeds})
    waits = []
    for _ in range(PRESSES):
        page.evaluate(_WATCH, selector)
        for key in keys:
            page.wait_for_timeout(READING_MS)
            page.keyboard.press(key)
        waits.append(page.evaluate("window.waited"))
    return float(statistics.median(waits))


def measure(chosen: Namespace, browser: Browser) -> Iterator[list[object]]:
    for site in lineup.sites(chosen):
        with site:
            url = site.url + site.labelling_page(lineup.project_with_pool(site, chosen))
            page, network = open_page(browser, site)
            size = cold_kilobytes(page, network, url)
            waits = [median_wait(page, network, site, delay) for delay in (0, SLOW_NETWORK_MS)]
            page.close()
            yield [site.name, size, *waits]


if __name__ == "__main__":
    chosen = lineup.arguments(10_000)
    header = ["", "cold page, kB", "key to next, ms", f"with {SLOW_NETWORK_MS} ms of delay"]
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path, args=[_LOOPBACK_ALONE])
        report.print_table(header, measure(chosen, browser))
