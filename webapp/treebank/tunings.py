"""Which fine-tuned parser is in use."""

from django.db import transaction

from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import Project
from webapp.treebank.models import Tuning


def active_tuning(project: Project) -> Tuning | None:
    return project.tunings.filter(is_active=True, encoder=project.encoder).first()


@transaction.atomic
def activate(tuning: Tuning) -> None:
    """The loop goes on from it at its next turn."""
    tuning.project.tunings.update(is_active=False)
    tuning.project.tunings.filter(pk=tuning.pk).update(is_active=True)
    request_job(tuning.project_id, Kind.PARSE)
