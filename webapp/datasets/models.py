from django.conf import settings
from django.db import models


class Format(models.TextChoices):
    CSV = "csv", "CSV"
    XLSX = "xlsx", "Excel"
    JSON_LINES = "jsonl", "JSON Lines"
    PARQUET = "parquet", "Parquet"
    HUGGING_FACE = "hugging-face", "Hugging Face folder"
    CONLLU = "conllu", "CoNLL-U"


class Content(models.TextChoices):
    LABELLED = "labelled", "Final labels"
    ALL = "all", "Final labels, and the unlabelled messages too"
    VOTES = "votes", "Every vote"


class Dataset(models.Model):
    """One export. Once it has its file, neither ever changes."""

    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="datasets")
    number = models.PositiveIntegerField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, "+")
    created_at = models.DateTimeField(auto_now_add=True)

    format = models.CharField(max_length=16, choices=Format, default=Format.CSV)
    content = models.CharField(max_length=16, choices=Content, default=Content.LABELLED)
    is_binary = models.BooleanField(default=False)
    has_predictions = models.BooleanField(default=False)
    is_for_publishing = models.BooleanField(default=True)
    keeps_columns = models.BooleanField(default=False)  # the imported ones, when publishing

    file = models.FileField(upload_to="datasets")  # an artifact's folder, zipped
    checksums = models.JSONField(default=dict)  # the SHA-256 of each file in it
    last_item_id = models.BigIntegerField(null=True)  # no later item is in it
    row_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="dataset_once")]
