from typing import TypedDict

from django.conf import settings
from django.db import models

from ml_core.catalog.method import Method
from ml_core.catalog.methods import METHODS
from webapp.config import storage

_SCORE_NAMES = {"macro_f1": "macro-F1", "count": "items"} | {
    name: name.upper() for name in ("auc", "las", "uas", "upos")
}


class Given(TypedDict, total=False):
    """Where some of an input comes from. It has a title, and one of the other three."""

    title: str
    part: str  # of the project
    file: str  # in the run's folder of uploads
    run: int  # an earlier one


class Ending(models.TextChoices):
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Run(models.Model):
    """One use of a method. Until it has an ending, its job says how it stands."""

    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="runs")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, "+")
    created_at = models.DateTimeField(auto_now_add=True)
    method = models.CharField(max_length=100)
    settings = models.JSONField()
    inputs = models.JSONField()  # a list of Given for each input's name
    options = models.JSONField(default=dict)  # the fields of a ReadOptions, for its uploads
    reads_project = models.BooleanField(default=False)  # itself, or through an earlier run
    folder = models.CharField(max_length=64)

    ending = models.CharField(max_length=16, choices=Ending, blank=True)
    cause = models.TextField(blank=True)
    log = models.TextField(blank=True)
    metrics = models.JSONField(default=dict)

    @property
    def declared(self) -> Method:
        return METHODS[self.method]

    @property
    def title(self) -> str:
        return f"Run {self.pk} of {self.method}"

    @property
    def scores(self) -> list[tuple[str, str]]:
        """Its metrics in words. Whole numbers are counts, and the rest are shares."""
        found, shown = self.metrics, []
        for name in sorted(name for name in found if not name.endswith(("_low", "_high"))):
            words = (
                f"{found[name]:,}" if isinstance(found[name], int) else f"{100 * found[name]:.1f}"
            )
            if f"{name}_low" in found:
                low, high = (100 * found[f"{name}_{end}"] for end in ("low", "high"))
                words += f" (95% interval {low:.0f} to {high:.0f})"
            shown.append((_SCORE_NAMES.get(name, name.replace("_", " ")), words))
        return shown

    @property
    def home(self) -> str:
        """This and the next three are names in storage."""
        return f"runs/{self.folder}"

    @property
    def uploads(self) -> str:
        return f"{self.home}/uploads"

    @property
    def result(self) -> str:
        return f"{self.home}/result"

    @property
    def rows_file(self) -> str:
        """Of a result that is a dataset."""
        _, names = storage.listing(self.result)
        return next(f"{self.result}/{name}" for name in names if name.startswith("data."))
