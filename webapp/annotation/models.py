from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _


class Action(models.TextChoices):
    LABEL = "label"
    SAVE = "save"  # of a tree that is not finished
    SKIP = "skip"
    PASS = "pass"  # a skip that holds for quick mode alone; or a request, declined
    UNDO = "undo"
    FLAG = "flag"  # a skip with a reason, which is its label
    NOTE = "note"
    DECIDE = "decide"  # a reviewer's label or tree, which outweighs every vote
    DISMISS = "dismiss"  # a reviewer has seen the flags and notes


class Annotation(models.Model):
    """One thing that a person did, or one label from a file. Rows are only ever added."""

    item = models.ForeignKey("projects.Item", models.CASCADE, "annotations", db_index=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, "+", null=True)
    upload = models.ForeignKey("projects.Upload", models.RESTRICT, "annotations", null=True)
    token = models.CharField(max_length=64)  # made by the browser, so a repeat is recognised
    action = models.CharField(max_length=8, choices=Action)
    label = models.CharField(max_length=100, blank=True)
    note = models.TextField(blank=True, db_default="")
    milliseconds = models.PositiveIntegerField(null=True)  # on screen, by the browser's clock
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


class Purpose(models.TextChoices):
    LABEL = "label"
    CHECK = "check"
    PRACTICE = "practice"


class Vote(models.Model):
    """One person's present answer on one item: their latest that has not been undone."""

    item = models.ForeignKey("projects.Item", models.CASCADE, "votes", db_index=False)
    member = models.ForeignKey("projects.Membership", models.CASCADE, "votes")
    annotation = models.ForeignKey(Annotation, models.DO_NOTHING, "+", db_index=False)
    label = models.CharField(max_length=100)  # for a tree, a digest of its arcs and tags
    purpose = models.CharField(max_length=8, choices=Purpose)  # only labels are counted

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "member"], name="one_vote_each")]


class SecondOpinion(models.Model):
    """A labelled item that someone else should label too. Lower ids come first."""

    item = models.OneToOneField("projects.Item", models.CASCADE, related_name="second_opinion")
    project = models.ForeignKey("projects.Project", models.CASCADE, "+", db_index=False)

    class Meta:
        indexes = [models.Index(fields=["project", "id"], name="opinions_in_order")]


class Question(models.Model):
    """An item that is put to every informant. Its label is the right answer, and only a reviewer
    can change it."""

    item = models.OneToOneField("projects.Item", models.CASCADE, related_name="question")
    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="questions")
    purpose = models.CharField(max_length=8, choices=Purpose)
    explanation = models.TextField(blank=True)


class Reason(models.TextChoices):
    DISAGREEMENT = "disagreement", _("People disagree")
    MODEL = "model", _("The model doubts it")
    UNREADABLE = "unreadable", _("Unreadable")
    LANGUAGE = "language", _("In another language")
    NOTE = "note", _("Has a note")


class Concern(models.Model):
    """Why a reviewer should look at an item."""

    item = models.ForeignKey("projects.Item", models.CASCADE, "concerns", db_index=False)
    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="concerns")
    reason = models.CharField(max_length=16, choices=Reason)
    # A disagreement whose sides are urgent and not urgent, or a model that hears a call for help.
    is_grave = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "reason"], name="concern_once")]


class Lease(models.Model):
    """An item in one informant's hands. Unless it is a Question, it is in nobody else's."""

    item = models.ForeignKey("projects.Item", models.CASCADE, "lease", db_index=False)
    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="+")
    member = models.ForeignKey("projects.Membership", models.CASCADE, related_name="leases")
    sharer = models.BigIntegerField(default=0)  # for a Question, the member's id
    device = models.BigIntegerField()  # volunteers do share accounts
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "sharer"], name="in_one_hand")]


class QueueEntry(models.Model):
    """The head of the queue, as the last refit ordered it. Lower ids come first."""

    item = models.OneToOneField("projects.Item", models.CASCADE, related_name="queue_entry")
    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="queue")
    has_questions = models.BooleanField(default=False)  # for a treebank's quick mode
