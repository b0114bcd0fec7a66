"""The treebanks of the data folder."""

from pathlib import Path

from ml_core.data.readers import read_trees
from ml_core.data.trees.sentences import Sentence


def splits(data: Path, name: str, *wanted: str) -> list[list[Sentence]]:
    return [read_trees(data / f"treebanks/{name}-ud-{split}.conllu.gz") for split in wanted]
