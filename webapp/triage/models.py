from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone


class Handling(models.Model):
    """A lead's word that a message has been dealt with, and its copies with it."""

    item = models.OneToOneField("projects.Item", models.CASCADE, primary_key=True)
    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="handlings")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, "+")
    created_at = models.DateTimeField(auto_now_add=True)
    was_called = models.BooleanField()  # urgent, by then
    reopened_at = models.DateTimeField(null=True)  # by news that the lead did not have


class Confirmation(models.Model):
    """A request that someone who reads the language confirm a message, and translate it."""

    item = models.OneToOneField("projects.Item", models.CASCADE, related_name="confirmation")
    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="confirmations")
    is_automatic = models.BooleanField(default=False)
    is_open = models.BooleanField(default=True)
    holder = models.ForeignKey("projects.Membership", models.SET_NULL, "+", null=True)
    free_from = models.DateTimeField(default=timezone.now)  # to be offered to anyone else
    declined_by = models.ManyToManyField("projects.Membership", related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["project"], condition=Q(is_open=True), name="open_confirmations")
        ]


class Translation(models.Model):
    """What an informant added to their label, in answer to a Confirmation."""

    annotation = models.OneToOneField("annotation.Annotation", models.CASCADE, primary_key=True)
    item = models.ForeignKey("projects.Item", models.CASCADE, related_name="translations")
    text = models.TextField(blank=True)
    place = models.TextField(blank=True)
    search_key = models.TextField()
