import numpy as np
from django.db import models

from ml_core.classify.decisions import outcome_names
from ml_core.data.labels import LabelSet
from webapp.projects.models import Project


def home_of(project_id: int) -> str:
    """Name the folder, in storage, of a project's versions and guesses."""
    return f"models/{project_id}"


class VectorBlock(models.Model):
    """Some items' encoder vectors, so that each text is encoded once."""

    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="vector_blocks")
    encoder = models.CharField(max_length=300)
    count = models.PositiveIntegerField()
    unknown_tokens = models.PositiveIntegerField()
    tokens = models.PositiveIntegerField()
    item_ids = models.BinaryField()
    vectors = models.BinaryField()

    @property
    def ids(self) -> np.ndarray:
        return np.frombuffer(self.item_ids, dtype="<i8")

    @property
    def rows(self) -> np.ndarray:
        return np.frombuffer(self.vectors, dtype="<f2").reshape(self.count, -1)

    def fill(self, ids: np.ndarray, rows: np.ndarray) -> None:
        self.count = len(ids)
        self.item_ids, self.vectors = ids.astype("<i8").tobytes(), rows.astype("<f2").tobytes()


class ModelVersion(models.Model):
    """One set of weights. It is scored when it is looked at, on the labels of that day."""

    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    looked_at = models.DateTimeField(null=True)
    is_withdrawn = models.BooleanField(default=False)  # it may have learned from an erased message
    folder = models.CharField(max_length=64)  # an artifact's, in the project's home
    digest = models.CharField(max_length=64, blank=True)  # of its weights
    origin = models.CharField(max_length=200, blank=True)  # empty for the loop's own

    encoder = models.CharField(max_length=300)
    labels = models.JSONField()  # the fields of a LabelSet
    threshold = models.FloatField()
    label_count = models.PositiveIntegerField(default=0)  # those trained on
    label_counts = models.JSONField(default=dict)  # the same, by outcome
    basis = models.JSONField(default=list)  # what else it learned from: "starter", "source"
    source_count = models.PositiveIntegerField(default=0)
    item_count = models.PositiveIntegerField(default=0)
    held_out = models.BinaryField(default=b"")  # its answers for those, as `guesses.packed`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="version_once")]

    @property
    def stored(self) -> str:
        return f"{home_of(self.project_id)}/{self.folder}"

    @property
    def label_set(self) -> LabelSet:
        return LabelSet(tuple(self.labels["names"]), self.labels["ordered"])

    @property
    def outcomes(self) -> tuple[str, ...]:
        """What it is scored on telling apart. The last is what triage looks for."""
        return outcome_names(self.label_set)

    def alert_threshold(self, project: Project) -> float:
        """Return the chance from which a message is an alert: the lead's, or else its own."""
        return self.threshold if project.alert_percent is None else project.alert_percent / 100


class ModelState(models.Model):
    """Where the loop stands. Pages read this, and never wait for a model."""

    project = models.OneToOneField("projects.Project", models.CASCADE, primary_key=True)
    active = models.ForeignKey(ModelVersion, models.SET_NULL, "+", null=True)
    is_pinned = models.BooleanField(default=False)
    guesses = models.CharField(max_length=64, blank=True)  # a file's name, in the project's home
    scored_to = models.BigIntegerField(default=0)  # later items have only just arrived
    # The fields of a CurvePoint for ever more labels, each scored on today's test items.
    curve = models.JSONField(default=list)
    gain = models.JSONField(null=True)  # the fields of an Estimate, for its later half


class Guess(models.Model):
    """The head of the active model's ranking, and the messages that came since the last refit."""

    item = models.OneToOneField("projects.Item", models.CASCADE, primary_key=True)
    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="guesses")
    chance = models.FloatField()
    probabilities = models.JSONField(null=True)  # by outcome, for a newcomer alone


class Pick(models.Model):
    """A held-out message that someone chose to have labelled, ahead of the random stream."""

    item = models.OneToOneField("projects.Item", models.CASCADE, primary_key=True)


class Trial(models.Model):
    """Texts typed by hand, on their way to the worker that holds the encoder and back."""

    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="trials")
    version = models.ForeignKey(ModelVersion, models.CASCADE, "+")
    created_at = models.DateTimeField(auto_now_add=True)
    texts = models.JSONField()  # emptied once a worker has them
    answers = models.JSONField(null=True)  # for each text, the probability of each outcome
