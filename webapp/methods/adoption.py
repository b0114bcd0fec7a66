"""Making a run's result a project's model or its source. Each takes a copy."""

import json
import uuid

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from ml_core.catalog.encoders import NO_ENCODER
from ml_core.catalog.method import DATASET
from ml_core.classify.decisions import outcome_names
from ml_core.data.files import ending_of
from ml_core.data.labels import LabelSet
from ml_core.errors import InputError
from webapp.config import storage
from webapp.learning import versions
from webapp.learning.models import ModelVersion
from webapp.methods.models import Run
from webapp.projects import lifecycle
from webapp.projects.models import Project, ProjectKind, Upload
from webapp.treebank import tunings

# The file that tells a model which each kind of project can use, whatever method made it.
_DESCRIPTIONS = {ProjectKind.MESSAGES: "classifier.json", ProjectKind.TREEBANK: "parser.json"}
_ROWS = {"records": ProjectKind.MESSAGES, "trees": ProjectKind.TREEBANK}


def kind_served(run: Run) -> ProjectKind | None:
    """Return the kind of project that could use this result."""
    if run.declared.output == DATASET:
        return _ROWS.get(run.declared.reads)
    _, files = storage.listing(run.result)
    return next((kind for kind, name in _DESCRIPTIONS.items() if name in files), None)


def as_source(run: Run, project: Project) -> Upload:
    """Return an upload that awaits its preview, as any other would."""
    with default_storage.open(name := run.rows_file) as stream:
        file = File(stream, run.title + ending_of(name))
        return lifecycle.receive(project, file, is_source=True)


def as_model(run: Run, project: Project) -> None:
    encoder = run.settings.get("encoder", NO_ENCODER)
    if encoder != project.encoder and (project.is_treebank or encoder != NO_ENCODER):
        raise InputError(f"Its encoder is {encoder}, and the project’s is {project.encoder}.")
    if project.is_treebank:
        folder = f"parsers/{uuid.uuid4().hex}"
        storage.copy_folder(run.result, folder)
        tuning = project.tunings.create(
            encoder=encoder, folder=folder, dev_count=0, origin=run.title
        )
        tunings.activate(tuning)
    else:
        _as_version(run, project, encoder)


@transaction.atomic
def _as_version(run: Run, project: Project, encoder: str) -> None:
    described = json.loads(storage.read(f"{run.result}/{_DESCRIPTIONS[ProjectKind.MESSAGES]}"))
    labels = described["label_set"]
    own, wanted = map(
        outcome_names, (LabelSet(tuple(labels["names"]), labels["ordered"]), project.label_set)
    )
    if set(own) != set(wanted):
        raise InputError(f"Its labels are {', '.join(own)}; the project’s are {', '.join(wanted)}.")
    version = ModelVersion(
        project=project,
        folder=uuid.uuid4().hex,
        origin=run.title,
        encoder=encoder,
        labels=vars(project.label_set),
        # Between two outcomes, a threshold is for the second.
        threshold=described["threshold"] if own == wanted else 1 - described["threshold"],
    )
    project.lock()  # or a refit would prune the folder before it has its row
    storage.copy_folder(run.result, version.stored)
    versions.add(version)
    versions.pin(project, version)
