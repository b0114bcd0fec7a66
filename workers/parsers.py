"""A project's parser, to and from its stored weights."""

import functools
import hashlib
import json
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.files.base import ContentFile
from safetensors.torch import load, save
from torch import Tensor

from ml_core import artifacts, runner
from ml_core.active.tree_loop import TreeLoop
from ml_core.catalog.encoders import NO_ENCODER
from ml_core.catalog.parsing import ParserSettings
from ml_core.errors import EncoderUnavailableError, InputError
from ml_core.nn.hub import fetch
from ml_core.nn.word_encoder import WordEncoder
from ml_core.parsing.examples import Inventory
from ml_core.parsing.parser import Parser, encoder_for
from ml_core.progress import Progress
from webapp.config import storage
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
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


@contextmanager
def _fetched(tuning: Tuning) -> Iterator[Path]:
    with storage.fetched_folder(tuning.folder) as folder:
        try:
            artifacts.read_manifest(folder)
        except InputError as error:
            Tuning.objects.filter(pk=tuning.pk).update(is_active=False, folder="")
            request_job(tuning.project_id, Kind.PARSE)
            storage.delete_folder(tuning.folder)
            raise InputError(
                "The fine-tuned parser's files are damaged, so the loop goes on without it."
            ) from error
        yield folder


@functools.lru_cache(maxsize=1)
def _reading(name: str, tuning: Tuning | None) -> tuple[ParserSettings, WordEncoder | None]:
    """A parser that a lead has trained may read its encoder in its own way."""
    if not tuning:
        return (settings := ParserSettings(encoder=name)), encoder_for(settings)
    with _fetched(tuning) as folder:
        made = json.loads((folder / "parser.json").read_text())["settings"]
        settings = ParserSettings(encoder=name, merge=made["merge"], layers=made["layers"])
        return settings, encoder_for(
            settings, tuned=folder / "encoder" if made["fine_tune"] else None
        )


def new_loop(name: str, tuning: Tuning | None) -> TreeLoop:
    return TreeLoop(*_reading(name, tuning))


def resumed_loop(state: ParserState, name: str, tuning: Tuning | None) -> TreeLoop:
    """Go on from the stored weights if they suit this encoder, or else from the tuned parser's."""
    loop = new_loop(name, tuning)
    if (state.encoder, state.tuning) == (name, tuning) and (weights := _stored_weights(state)):
        inventory = Inventory(**state.inventory)
    elif tuning:
        with _fetched(tuning) as folder:
            tuned = runner.load(folder)
        weights, inventory = tuned.network.state_dict(), tuned.inventory
    else:
        return loop
    loop.parser, loop.passes = Parser(loop.settings, inventory, loop.encoder), dict(state.passes)
    loop.parser.inherit(weights, inventory)
    return loop


def _stored_weights(state: ParserState) -> dict[str, Tensor]:
    """Damaged ones count as none: the loop learns the trees again."""
    with suppress(FileNotFoundError):
        content = storage.read(state.weights.name) if state.weights else b""
        if content and hashlib.sha256(content).hexdigest() == state.checksum:
            return load(content)
    return {}


def write_weights(state: ParserState, loop: TreeLoop) -> None:
    """Write a new file, and point `state` at it. The caller saves `state`."""
    state.weights, state.passes = "", list(loop.passes.items())
    if loop.parser:
        weights = {name: tensor.cpu() for name, tensor in loop.parser.network.state_dict().items()}
        state.inventory, content = vars(loop.parser.inventory), save(weights)
        state.checksum = hashlib.sha256(content).hexdigest()
        state.weights.save(f"{uuid.uuid4().hex}.safetensors", ContentFile(content), False)
