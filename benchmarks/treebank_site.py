"""A treebank through the running site: in and out, searching, editing, and the parser's turns."""

import gzip
import secrets
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import report
from benchmarks.label_page import open_page
from benchmarks.sites import lineup
from benchmarks.sites.dragoman import Dragoman
from benchmarks.sites.site import wait_until
from benchmarks.treebanks import splits
from ml_core.data.trees import conllu

TREES, TURNS, LONG_SENTENCE = 1000, 5, 60
_TO_NEXT_FRAME = """() => {
  window.waits = [];
  addEventListener("keydown", (event) => requestAnimationFrame(
    () => setTimeout(() => waits.push(performance.now() - event.timeStamp))), true);
}"""

Row = list[object]


def seconds(action: Callable[[], object]) -> float:
    started = time.monotonic()
    action()
    return time.monotonic() - started


def download(site: Dragoman, project: int, scope: str) -> bytes:
    return site.people[0].get(f"/projects/{project}/export/{scope}.conllu").content


def round_trips(site: Dragoman, paths: list[Path]) -> Iterator[Row]:
    exact = 0
    for path in paths:
        site.import_file(project := site.create_treebank(), path.name, path.read_bytes())
        exact += download(site, project, "all") == gzip.decompress(path.read_bytes())
    yield ["files that come back byte for byte", f"{exact} of {len(paths)}"]


def one_large(site: Dragoman, paths: list[Path], validator: Path | None) -> Iterator[Row]:
    project, lead = site.create_treebank(), site.people[0]
    content = b"".join(gzip.decompress(path.read_bytes()) for path in paths)
    yield ["import them as one, s", seconds(lambda: site.import_file(project, "a.conllu", content))]
    for query in "form=the", "upos=NOUN&relation=obj&head_upos=VERB", "lemma=*ing":
        path = f"/projects/{project}/sentences/?{query}"
        yield [f"search `{query}`, s", seconds(partial(lead.get, path))]
    yield ["export all, s", seconds(lambda: download(site, project, "all"))]
    for split in "train", "dev", "test":
        started, file = time.monotonic(), site.folder / f"{split}.conllu"
        file.write_bytes(download(site, project, split))
        yield [f"export {split}, s", time.monotonic() - started]
        if validator:
            command = [str(validator), "--lang", "ud", "--level", "2", str(file)]
            verdict = subprocess.run(command, capture_output=True, text=True).stderr
            yield [f"validate {split}", verdict[-300:].strip()]
    yield ["web process's peak, MB", site.peak_megabytes()]


def turns(site: Dragoman, data: Path) -> Iterator[Row]:
    project, lead = site.create_treebank(), site.people[0]
    train, test = splits(data, "wo_wtb", "train", "test")
    answers = {tree.text: tree for tree in train[TREES:]}
    raw = [f"# sent_id = {n}\n# text = {text}\n" for n, text in enumerate(answers)]
    for number, tree in enumerate(answers.values()):
        raw[number] += "".join(
            f"{n.id}\t{n.form}" + "\t_" * 7 + f"\t{n.misc}\n" for n in tree.nodes
        )
    files = {"raw": ("\n".join(raw), "train"), "test": (conllu.dumps(test), "test")}
    for name, (text, split) in {**files, "train": (conllu.dumps(train[:TREES]), "train")}.items():
        site.import_file(project, f"{name}.conllu", text.encode(), split=split)

    def wait_for(is_so: Callable[[str], bool]) -> float:
        return seconds(lambda: wait_until(lambda: is_so(site.panel(project, "parser"))))

    yield ["first parser, s", (first := wait_for(lambda panel: 'id="version"' in panel))]
    yield ["all trees learned, s", first + wait_for(lambda panel: 'id="training"' not in panel)]
    wait_for(lambda panel: 'id="training"' not in panel and "worked out" not in panel)
    waits = []
    for _ in range(TURNS):
        start = site.start_of(site.labelling_page(project), lead)
        item, known = start["items"][0], site.panel(project, "parser").partition('id="version"')[2]
        text = conllu.dumps([answers[conllu.loads(item["conllu"])[0].text]])
        answer = {"token": secrets.token_hex(16), "item": item["id"], "action": "save"}
        lead.post(
            start["url"], json={"user": start["user"], "answers": [answer | {"conllu": text}]}
        )
        waits.append(wait_for(lambda panel: 'id="training"' not in panel))
        assert known not in site.panel(project, "parser")
    yield ["from a saved tree to new suggestions, longest, s", max(waits)]
    for queue in "parse", "slow":
        yield [f"`{queue}` worker's peak, MB", site.peak_megabytes(queue)]


def editing(site: Dragoman, data: Path) -> Iterator[Row]:
    (trees,) = splits(data, "wo_wtb", "train")
    tree = min((t for t in trees if len(t.words) >= LONG_SENTENCE), key=lambda t: len(t.words))
    project, text = site.create_treebank(), conllu.dumps([tree]).replace("\troot\t", "\t_\t")
    site.import_file(project, "long.conllu", text.encode(), split="test")
    with sync_playwright() as playwright:
        page, _ = open_page(
            playwright.chromium.launch(executable_path=shutil.which("chromium")), site
        )
        page.goto(site.url + site.labelling_page(project))
        page.locator("#canvas svg").wait_for()
        page.evaluate(_TO_NEXT_FRAME)
        for key in ["9", "Control+z"] * 15:
            page.keyboard.press(key)
            page.wait_for_timeout(200)
        yield [f"an edit to {len(tree.words)} words, ms", statistics.median(page.evaluate("waits"))]


def measure(data: Path, validator: Path | None) -> Iterator[Row]:
    paths = sorted(data.glob("treebanks/*.conllu.gz"))
    with lineup.dragoman() as site:
        yield from editing(site, data)
        yield from turns(site, data)
    with lineup.dragoman() as site:
        yield from one_large(site, paths, validator)
        yield from round_trips(site, paths)


if __name__ == "__main__":
    parser = report.data_parser()
    parser.add_argument("--validator", type=Path, help="the `udvalidate` program of udtools")
    chosen = parser.parse_args()
    report.print_table(["", ""], measure(chosen.data, chosen.validator))
