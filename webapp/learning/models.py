from django.db import models


class VectorBlock(models.Model):
    """Some items' encoder vectors, so that each text is encoded once."""

    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="vector_blocks")
    encoder = models.CharField(max_length=300)
    count = models.PositiveIntegerField()
    unknown_tokens = models.PositiveIntegerField()
    tokens = models.PositiveIntegerField()
    item_ids = models.BinaryField()  # little-endian int64
    vectors = models.BinaryField()  # little-endian float16, a row for each id


class ModelVersion(models.Model):
    """What one refit found. Pages read these rows, and never wait for a model."""

    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    label_count = models.PositiveIntegerField()  # those trained on
    basis = models.JSONField(default=list)  # what else it learned from: "starter", "source"
    ranking = models.JSONField(default=list)  # [item id, probability], the most urgent first
    confirmed = models.JSONField(default=list)  # the ids of items that people called urgent
    test_count = models.PositiveIntegerField(default=0)
    # The fields of a CurvePoint for ever more labels, each scored on today's test items.
    curve = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="version_once")]
