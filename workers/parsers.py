"""A project's parser, to and from its stored weights."""

import functools
import json
import time
import uuid
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from safetensors.torch import load, save

from ml_core import runner
from ml_core.active.tree_loop import TreeLoop
from ml_core.catalog.encoders import NO_ENCODER
from ml_core.catalog.parsing import ParserSettings
from ml_core.errors import EncoderUnavailableError
from ml_core.nn.hub import fetch
from ml_core.nn.word_encoder import WordEncoder
from ml_core.parsing.examples import Inventory
from ml_core.parsing.parser import Parser, encoder_for
from ml_core.progress import Progress
from webapp.projects.models import Project
from webapp.treebank.models import ParserState, Tuning

_SECONDS_BETWEEN_DOWNLOADS = 600  # a try with no network takes half a minute

_unavailable: dict[str, tuple[float, str]] = {}


def reachable_encoder(project: Project, progress: Progress) -> tuple[str, str]:
    """Return the project's encoder or, while it cannot be had, none and the cause."""
    failed_at, cause = _unavailable.get(project.encoder, (-_SECONDS_BETWEEN_DOWNLOADS, ""))
    if cause and time.monotonic() - failed_at < _SECONDS_BETWEEN_DOWNLOADS:
        return NO_ENCODER, cause
    try:
        if project.encoder != NO_ENCODER:
            fetch(project.encoder, progress=progress)
    except EncoderUnavailableError as error:
        _unavailable[project.encoder] = time.monotonic(), str(error)
        return NO_ENCODER, str(error)
    return project.encoder, ""


def folder_of(tuning: Tuning) -> Path:
    return Path(default_storage.path(tuning.folder))


@functools.lru_cache(maxsize=1)
def frozen_encoder(name: str, tuned: Path | None, **reading: Any) -> WordEncoder | None:
    return encoder_for(ParserSettings(encoder=name, **reading), tuned=tuned)


def new_loop(name: str, tuning: Tuning | None) -> TreeLoop:
    """A parser that a lead has trained may read its encoder in its own way."""
    reading, tuned = {}, None
    if tuning:
        made = json.loads((folder_of(tuning) / "parser.json").read_text())["settings"]
        reading = {"merge": made["merge"], "layers": made["layers"]}
        tuned = folder_of(tuning) / "encoder" if made["fine_tune"] else None
    return TreeLoop(ParserSettings(encoder=name, **reading), frozen_encoder(name, tuned, **reading))


def resumed_loop(state: ParserState, name: str, tuning: Tuning | None) -> TreeLoop:
    """Go on from the stored weights if they suit this encoder, or else from the tuned parser's."""
    loop = new_loop(name, tuning)
    if state.weights and (state.encoder, state.tuning) == (name, tuning):
        with state.weights.open("rb") as stream:
            weights, inventory = load(stream.read()), Inventory(**state.inventory)
    elif tuning:
        tuned = runner.load(folder_of(tuning))
        weights, inventory = tuned.network.state_dict(), tuned.inventory
    else:
        return loop
    loop.parser, loop.passes = Parser(loop.settings, inventory, loop.encoder), dict(state.passes)
    loop.parser.inherit(weights, inventory)
    return loop


def write_weights(state: ParserState, loop: TreeLoop) -> None:
    """Write a new file, and point `state` at it. The caller saves `state`."""
    state.weights, state.passes = "", list(loop.passes.items())
    if loop.parser:
        weights = {name: tensor.cpu() for name, tensor in loop.parser.network.state_dict().items()}
        state.inventory = vars(loop.parser.inventory)
        state.weights.save(f"{uuid.uuid4().hex}.safetensors", ContentFile(save(weights)), False)
