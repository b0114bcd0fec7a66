from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status
from ninja.errors import HttpError

from ml_core.data.tables import cell_text
from webapp.api.requests import BodyId, Page, Paging, PathId, answers, as_lead, of_messages, paged
from webapp.learning import trials
from webapp.learning.guesses import Guesses, Said, state_of
from webapp.learning.models import ModelVersion, Trial
from webapp.learning.quality import Tested
from webapp.learning.sampling import held_out_labels
from webapp.projects.downloads import folder_download
from webapp.projects.models import ASKED, Item

router = Router(tags=["predictions"])

ZIP = {
    "responses": {
        200: {
            "description": "OK",
            "content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}},
        }
    }
}


class Prediction(Schema):
    label: str = Field(description="`urgent` or `not_urgent`, or one of the project's own labels.")
    chance: float = Field(description="Of being urgent, or of the project's first label.")
    is_alert: bool = Field(description="The chance has reached the project's threshold.")
    probabilities: dict[str, float]


class ItemPrediction(Schema):
    item: int
    external_id: str | None
    prediction: Prediction | None = Field(description="Null until a model has scored it.")


class Texts(Schema):
    texts: list[Annotated[str, Field(max_length=trials.MAX_CHARACTERS)]] = Field(
        min_length=1, max_length=trials.MAX_TEXTS, examples=[["Nou bezwen dlo"]]
    )
    version: BodyId | None = Field(None, description="By default, the one in use.")


class TrialOut(Schema):
    id: int
    state: Literal["waiting", "failed", "done"]
    detail: str
    version: int
    predictions: list[Prediction]


class Score(Schema):
    value: float
    low: float = Field(description="The 95% interval.")
    high: float
    count: int


class VersionOut(Schema):
    number: int
    created_at: datetime
    label_count: int
    encoder: str
    threshold: float
    is_active: bool
    is_pinned: bool
    macro_f1: Score | None = Field(description="On test messages. Null while they are too few.")
    share_missed: Score | None


def prediction_of(said: Said) -> dict[str, Any]:
    chances = {name: round(chance, 4) for name, chance in said.probabilities.items()}
    return {
        "label": said.label,
        "chance": round(said.chance, 4),
        "is_alert": said.is_alert,
        "probabilities": chances,
    }


def _trial_shown(trial: Trial) -> dict[str, Any]:
    failure = trials.failure_of(trial)
    return {
        "id": trial.pk,
        "state": "done" if trial.answers else "failed" if failure else "waiting",
        "detail": failure,
        "version": trial.version.number,
        "predictions": list(map(prediction_of, trials.answers_of(trial))),
    }


@router.get("/projects/{project_id}/predictions", response=answers({200: Page[ItemPrediction]}))
def list_predictions(request: HttpRequest, project_id: PathId, paging: Query[Paging]) -> Any:
    """What the model in use says of each message, copies aside."""
    project = of_messages(as_lead(request, project_id)).project
    guesses = Guesses(project)

    def shown(item: Item) -> dict[str, Any]:
        said = guesses.of(item.pk)
        prediction = said and prediction_of(said)
        return {"item": item.pk, "external_id": item.external_id or None, "prediction": prediction}

    items = project.items.filter(use__in=ASKED).only("external_id")
    return paged(items, paging, lambda page: list(map(shown, page)))


@router.post(
    "/projects/{project_id}/predictions", response=answers({200: TrialOut, 202: TrialOut}, 409, 413)
)
def predict_texts(request: HttpRequest, project_id: PathId, asked: Texts) -> Any:
    """Score texts without adding them. If the answer is 202, fetch it later by its id."""
    project = of_messages(as_lead(request, project_id)).project
    version = state_of(project).active
    if asked.version is not None:
        version = get_object_or_404(project.versions, number=asked.version)
    if not version:
        raise HttpError(409, "This project has no model yet.")
    trial = trials.start(version, list(map(cell_text, asked.texts)))
    return Status(200 if trial.answers else 202, _trial_shown(trial))


@router.get("/projects/{project_id}/predictions/{trial_id}", response=answers({200: TrialOut}))
def get_predictions(request: HttpRequest, project_id: PathId, trial_id: PathId) -> Any:
    """They are kept for an hour."""
    return _trial_shown(get_object_or_404(as_lead(request, project_id).project.trials, pk=trial_id))


@router.get("/projects/{project_id}/models", response=answers({200: Page[VersionOut]}))
def list_models(request: HttpRequest, project_id: PathId, paging: Query[Paging]) -> Any:
    project = of_messages(as_lead(request, project_id)).project
    state, labels = state_of(project), held_out_labels(project)

    def shown(version: ModelVersion) -> dict[str, Any]:
        tested = Tested.of(version, labels)
        missed = tested.catch.miss_rate if tested.score else None
        return vars(version) | {
            "is_active": version == state.active,
            "is_pinned": version == state.active and state.is_pinned,
            "macro_f1": tested.score and asdict(tested.score),
            "share_missed": missed and asdict(missed),
        }

    return paged(project.versions.all(), paging, lambda page: list(map(shown, page)), by="number")


@router.get("/projects/{project_id}/models/{number}/file", response=answers({}), openapi_extra=ZIP)
def download_model(request: HttpRequest, project_id: PathId, number: PathId) -> Any:
    """Unpacked, it is a folder for `dragoman predict`."""
    project = as_lead(request, project_id).project
    version = get_object_or_404(project.versions, number=number)
    return folder_download(project, f"model-{number}", version.stored)
