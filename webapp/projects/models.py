import functools
import uuid
from collections.abc import Iterable

from django.conf import settings
from django.db import connection, models

from ml_core.catalog.strategies import DEFAULT_STRATEGY
from ml_core.data.files import ending_of
from ml_core.data.labels import BY_URGENCY, URGENCY, LabelSet, spelling_key
from webapp.config import sql
from webapp.projects.choices import Choice, two_level_urgent, urgency_choices


class ProjectKind(models.TextChoices):
    MESSAGES = "messages"
    TREEBANK = "treebank"


class Overlap(models.TextChoices):
    """Which items get several labels."""

    ALL = "all", "Every item"
    SHARE = "share", "A random share of them"
    DISPUTED = "disputed", "Those where people disagree, or the model doubts the label"


class Aggregation(models.TextChoices):
    DAWID_SKENE = "dawid-skene", "Dawid-Skene: reliable people count for more"
    MAJORITY = "majority", "Majority: everyone counts the same"


class Project(models.Model):
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=16, choices=ProjectKind, default=ProjectKind.MESSAGES)
    # [name, guideline] pairs, the most important first. Empty means the four urgency levels.
    own_labels = models.JSONField(default=list, blank=True)
    labels_are_ordered = models.BooleanField(default=False)
    # A treebank's relation subtypes and features beyond the universal ones, each to its meaning.
    own_relations = models.JSONField(default=dict, blank=True)
    own_features = models.JSONField(default=dict, blank=True)
    guidelines = models.TextField(blank=True, max_length=5000)
    encoder = models.CharField(max_length=300)
    strategy = models.CharField(max_length=32, default=DEFAULT_STRATEGY)
    is_sample = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    # By label, the lead's own "title", "guideline" and "examples" for it.
    wordings = models.JSONField(default=dict, blank=True)
    consent = models.TextField(blank=True, max_length=5000)
    shows_numbers = models.BooleanField(default=False)
    labels_wanted = models.PositiveSmallIntegerField(default=1)  # for the items that overlap
    overlap = models.CharField(max_length=16, choices=Overlap, default=Overlap.ALL)
    overlap_percent = models.PositiveSmallIntegerField(default=20)
    aggregation = models.CharField(
        max_length=16, choices=Aggregation, default=Aggregation.DAWID_SKENE
    )
    check_every = models.PositiveSmallIntegerField(default=10)
    pass_mark = models.PositiveSmallIntegerField(default=70)
    alert_percent = models.PositiveSmallIntegerField(null=True)  # None follows the model's own
    confirms_top = models.PositiveSmallIntegerField(default=0)  # it asks about this many by itself

    # An import ends by setting all of these at once. Items past `last_item_id` do not count yet.
    last_item_id = models.BigIntegerField(default=0)
    item_count = models.PositiveIntegerField(default=0)
    copy_count = models.PositiveIntegerField(default=0)
    source_count = models.PositiveIntegerField(default=0)
    columns = models.JSONField(default=list)

    versions_made = models.PositiveIntegerField(default=0)
    datasets_made = models.PositiveIntegerField(default=0)
    # How often an old item has gone, or stopped being a copy. Workers then drop what they hold.
    upheavals = models.PositiveIntegerField(default=0)
    is_erased = models.BooleanField(default=False)  # a worker is removing it

    @property
    def is_treebank(self) -> bool:
        return self.kind == ProjectKind.TREEBANK

    @property
    def noun(self) -> str:
        """What its items are called."""
        return "sentence" if self.is_treebank else "message"

    @property
    def choices(self) -> tuple[Choice, ...]:
        own = tuple(Choice(name, name, guideline) for name, guideline in self.own_labels)
        return tuple(choice.reworded(self.wordings) for choice in own or urgency_choices())

    @property
    def choices_by_name(self) -> dict[str, Choice]:
        """Every label that an item of this project may carry."""
        extra = () if self.own_labels else (two_level_urgent(),)
        return {choice.name: choice for choice in (*self.choices, *extra)}

    @property
    def titles(self) -> dict[str, str]:
        return {name: choice.title for name, choice in self.choices_by_name.items()}

    @property
    def label_set(self) -> LabelSet:
        names = tuple(name for name, _ in reversed(self.own_labels))
        return LabelSet(names, self.labels_are_ordered) if names else URGENCY

    @property
    def alarming(self) -> tuple[str, ...]:
        """The labels that put a message on the triage list, the highest first."""
        return (self.own_labels[0][0],) if self.own_labels else BY_URGENCY[:1:-1]

    def label_spelled(self, text: str) -> str | None:
        """Return the label that a file means by `text`, whatever its case and spacing."""
        return self._labels_by_spelling.get(spelling_key(text))

    @functools.cached_property
    def _labels_by_spelling(self) -> dict[str, str]:
        return {spelling_key(name): name for name in self.choices_by_name}

    @property
    def items(self) -> models.QuerySet["Item"]:
        """The items of finished imports."""
        return Item.objects.filter(project=self, pk__lte=self.last_item_id)

    def originals_of(self, fingerprints: Iterable[int]) -> dict[int, "Item"]:
        """Return the item that stands for the copies with each fingerprint: the first."""
        asked = self.items.filter(fingerprint__in=fingerprints, use__in=ASKED)
        return {item.fingerprint: item for item in sorted(asked, key=lambda item: -item.pk)}

    def take_number(self, counter: str) -> int:
        """Raise a counter, so that no number is used twice. Call it with the project locked."""
        row = Project.objects.filter(pk=self.pk)
        row.update(**{counter: models.F(counter) + 1})
        return row.values_list(counter, flat=True).get()

    def lock(self) -> None:
        """Take turns with other transactions on this project. SQLite's always do."""
        if connection.features.has_select_for_update:
            statement = "SELECT 1 FROM projects_project WHERE id = %(id)s FOR NO KEY UPDATE"
            if not sql.select(statement, id=self.pk):
                raise Project.DoesNotExist


class Role(models.TextChoices):
    INFORMANT = "informant", "Informant: labels and annotates"
    REVIEWER = "reviewer", "Reviewer: also settles disagreements"
    LEAD = "lead", "Lead: also imports, exports and invites"


class Admission(models.TextChoices):
    WAITING = "waiting"
    ADMITTED = "admitted"
    REMOVED = "removed"  # the row stays, and so do their labels


# The members whose labels reach training and exports. `annotation.votes` has it in SQL too.
COUNTED = models.Q(is_left_out=False, is_failing=False)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role, default=Role.INFORMANT)
    admission = models.CharField(max_length=16, choices=Admission, default=Admission.ADMITTED)
    removed_at = models.DateTimeField(null=True)
    consent = models.TextField(blank=True)  # the words that they agreed to
    consented_at = models.DateTimeField(null=True)
    is_credited = models.BooleanField(default=False)
    is_left_out = models.BooleanField(default=False)  # by a lead
    is_failing = models.BooleanField(default=False)  # the hidden checks
    check_count = models.PositiveIntegerField(default=0)
    check_score = models.FloatField(default=0)
    handed_out = models.PositiveIntegerField(default=0)  # paces evaluation items and checks
    # They have answered every SecondOpinion up to this id, so nothing need look there again.
    opinions_given_to = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    @property
    def is_lead(self) -> bool:
        return self.role == Role.LEAD

    @property
    def may_review(self) -> bool:
        return self.role != Role.INFORMANT

    @property
    def is_counted(self) -> bool:
        return not (self.is_left_out or self.is_failing)

    @property
    def sees_masks(self) -> bool:
        return not (self.project.shows_numbers or self.is_lead)


def _stored_name(upload: "Upload", name: str) -> str:
    return f"uploads/{uuid.uuid4().hex}{ending_of(name)}"


class Upload(models.Model):
    """A file on its way in. The file itself is deleted once its rows are items."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=_stored_name)
    is_source = models.BooleanField(default=False)
    is_posted = models.BooleanField(default=False)  # to the API as JSON, perhaps a row at a time
    split = models.CharField(
        max_length=8, blank=True
    )  # the use of all its rows; "own" if each names one
    options = models.JSONField(default=dict)  # the fields of a ReadOptions
    # The file's own labels, each to one of the project's, to "" for none, or to None until told.
    label_map = models.JSONField(default=dict)
    imported_at = models.DateTimeField(null=True)
    summary = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["project", "imported_at"], name="uploads_by_time")]


class Use(models.TextChoices):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"
    COPY = "copy"  # of the item with the same fingerprint, which is asked about in its place
    SOURCE = "source"  # labelled data from elsewhere: learned from, never shown


HELD_OUT = (Use.DEV, Use.TEST)
ASKED = (Use.TRAIN, *HELD_OUT)


class Item(models.Model):
    """One row of an imported file. Its text never changes."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    upload = models.ForeignKey(Upload, models.RESTRICT, related_name="items")
    external_id = models.TextField(blank=True)
    text = models.TextField()
    meta = models.JSONField(default=dict)
    row_key = models.BigIntegerField()  # the same when the same row is imported again
    fingerprint = models.BigIntegerField()  # the same for copies and retweets
    use = models.CharField(max_length=8, choices=Use)
    # What its annotations come to, kept here by `annotation.labels` so that lists need no join.
    label = models.CharField(max_length=100, blank=True)
    is_informants_label = models.BooleanField(default=False)
    search_key = models.TextField(db_default="")  # as `search_keys` makes it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "row_key"], name="row_once")]
        indexes = [
            models.Index(fields=["project", "fingerprint", "use"], name="copies"),
            models.Index(fields=["project", "use", "label", "id"], name="items_by_state"),
            models.Index(fields=["project", "id"], name="items_in_order"),
        ]

    @property
    def twins(self) -> models.QuerySet["Item"]:
        """It and its copies, those of an unfinished import too."""
        return Item.objects.filter(project=self.project_id, fingerprint=self.fingerprint)
