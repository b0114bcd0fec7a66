"""Starting, cancelling and deleting runs."""

import uuid
from dataclasses import asdict

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from ml_core.catalog.method import MODEL
from ml_core.catalog.methods import METHODS
from ml_core.data.files import ending_of
from webapp.config import storage
from webapp.jobs import checkpoints
from webapp.jobs.models import Job, Kind
from webapp.jobs.requests import request_job
from webapp.methods.forms import MethodForm
from webapp.methods.models import Ending, Given, Run
from webapp.projects.models import Membership, Project

MAX_RUNS = 50


def start(member: Membership, form: MethodForm) -> Run:
    project, inputs = member.project, form.given
    run = Run(project=project, author_id=member.user_id, folder=uuid.uuid4().hex, inputs=inputs)
    run.method, run.settings, run.options = form.method.name, form.chosen, asdict(form.options)
    for name, files in form.uploads.items():
        for number, file in enumerate(files):
            stored = f"{name}-{number}{ending_of(file.name or '')}"
            default_storage.save(f"{run.uploads}/{stored}", file)
            inputs[name].append(Given(title=file.name or "", file=stored))
    sources = [given for each in inputs.values() for given in each]
    earlier = project.runs.filter(pk__in=[given.get("run", 0) for given in sources])
    run.reads_project = (
        any("part" in given for given in sources) or earlier.filter(reads_project=True).exists()
    )
    with transaction.atomic():
        run.save()
        request_job(project.pk, Kind.RUN, run.pk)
    return run


def job_of(run: Run) -> QuerySet[Job]:
    return Job.objects.filter(project=run.project_id, kind=Kind.RUN, subject=run.pk)


@transaction.atomic
def cancel(run: Run) -> None:
    """Its worker finds that out at its next step."""
    job_of(run).delete()
    if Run.objects.filter(pk=run.pk, ending="").update(ending=Ending.CANCELLED):
        _drop_files(run)


@transaction.atomic
def delete(runs: QuerySet[Run]) -> None:
    for run in runs:
        job_of(run).delete()
        _drop_files(run)
        run.delete()


def _drop_files(run: Run) -> None:
    transaction.on_commit(lambda: storage.delete_folder(run.home), robust=True)
    transaction.on_commit(checkpoints.clear_finished, robust=True)


def with_texts(project: Project) -> QuerySet[Run]:
    """Return those that may hold the project's texts. A finished model holds none."""
    models = [name for name, method in METHODS.items() if method.output == MODEL]
    runs = project.runs.filter(reads_project=True, ending__in=["", Ending.DONE])
    return runs.exclude(ending=Ending.DONE, method__in=models)
