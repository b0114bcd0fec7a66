"""Which sites a run compares, and the messages that all of them are given."""

import itertools
import random
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from benchmarks import report
from benchmarks.sites.doccano import Doccano
from benchmarks.sites.dragoman import Dragoman
from benchmarks.sites.label_studio import LabelStudio
from benchmarks.sites.site import Site
from ml_core.data.readers import read_records
from ml_core.data.writers import delimited_chunks

_TEXT_FILES = ("urgency/haiti/pool-unlabelled.ht.tsv", "topics/sib200/sin.train.tsv.gz")


def arguments(default_size: int) -> Namespace:
    parser = report.data_parser()
    parser.add_argument("--size", type=int, default=default_size, help="messages in the pool")
    parser.add_argument("--doccano", type=Path, metavar="VENV")
    parser.add_argument("--label-studio", type=Path, metavar="VENV")
    return parser.parse_args()


def dragoman() -> Dragoman:
    return Dragoman(Path(sys.prefix))


def sites(chosen: Namespace) -> Iterator[Site]:
    yield dragoman()
    if chosen.doccano:
        yield Doccano(chosen.doccano)
    if chosen.label_studio:
        yield LabelStudio(chosen.label_studio)


def pool_csv(data: Path, size: int, seed: int = 0) -> bytes:
    """Return distinct messages of 8 to 20 real words, in Creole and Sinhala by turns."""
    generator = random.Random(seed)
    languages = itertools.cycle(
        [word for record in read_records(data / name) for word in record.text.split()]
        for name in _TEXT_FILES
    )
    texts = (
        " ".join(generator.choices(words, k=generator.randint(8, 20)))
        for words in itertools.islice(languages, size)
    )
    rows = itertools.chain([["text"]], ([text] for text in texts))
    return "".join(delimited_chunks(rows, ",")).encode()


def project_with_pool(site: Site, chosen: Namespace) -> int:
    project = site.create_project()
    site.import_csv(project, pool_csv(chosen.data, chosen.size))
    return project
