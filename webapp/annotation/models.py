from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q


class Action(models.TextChoices):
    LABEL = "label"
    SAVE = "save"  # of a tree that is not finished
    SKIP = "skip"
    PASS = "pass"  # a skip that holds for quick mode alone
    UNDO = "undo"


class Annotation(models.Model):
    """One thing that an informant did, or one label from a file. Rows are only ever added."""

    item = models.ForeignKey("projects.Item", models.CASCADE, "annotations", db_index=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, "+", null=True)
    upload = models.ForeignKey("projects.Upload", models.RESTRICT, "annotations", null=True)
    token = models.CharField(max_length=64)  # made by the browser, so a repeat is recognised
    action = models.CharField(max_length=8, choices=Action)
    label = models.CharField(max_length=100, blank=True)
    undoes = models.OneToOneField("self", models.DO_NOTHING, related_name="undone_by", null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "token"], name="a_repeat_counts_once"),
            models.CheckConstraint(
                condition=Q(author=None, upload__isnull=False)
                | Q(author__isnull=False, upload=None),
                name="from_a_person_or_a_file",
            ),
        ]

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            raise TypeError("Annotations never change. Add one that corrects or undoes this one.")
        super().save(**options)


class Lease(models.Model):
    """An item in one informant's hands. The unique item keeps it out of anyone else's."""

    item = models.OneToOneField("projects.Item", models.CASCADE, related_name="lease")
    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="+")
    member = models.ForeignKey("projects.Membership", models.CASCADE, related_name="leases")
    device = models.BigIntegerField()  # volunteers do share accounts
    expires_at = models.DateTimeField()


class QueueEntry(models.Model):
    """The head of the queue, as the last refit ordered it. Lower ids come first."""

    item = models.OneToOneField("projects.Item", models.CASCADE, related_name="queue_entry")
    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="queue")
    has_questions = models.BooleanField(default=False)  # for a treebank's quick mode
