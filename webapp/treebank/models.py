from django.db import models

from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import Sentence


class TreeState(models.TextChoices):
    RAW = "raw", "Not begun"
    UNFINISHED = "unfinished", "Unfinished"
    INVALID = "invalid", "Invalid"
    FINISHED = "finished", "Finished"
    MERGED = "merged", "Merged"  # its words have joined a neighbour's


OPEN = (TreeState.RAW, TreeState.UNFINISHED, TreeState.INVALID)


class Tree(models.Model):
    """What an item's annotations come to. It is one sentence until someone splits or merges it."""

    item = models.OneToOneField("projects.Item", models.CASCADE, primary_key=True)
    project = models.ForeignKey("projects.Project", models.CASCADE, "+", db_index=False)
    imported = models.TextField()  # CoNLL-U that never changes
    revision = models.ForeignKey("Revision", models.RESTRICT, "+", null=True)  # the one in force
    state = models.CharField(max_length=16, choices=TreeState)
    problem = models.TextField(blank=True)  # its first fault, if it has one
    sentence_count = models.PositiveIntegerField()
    word_count = models.PositiveIntegerField()
    is_enhanced = models.BooleanField()
    # It rests on someone whose labels are left out, so it is neither learned from nor released.
    is_left_out = models.BooleanField(db_default=False)

    class Meta:
        indexes = [models.Index(fields=["project", "state", "item"], name="trees_by_state")]

    @property
    def conllu(self) -> str:
        return self.revision.conllu if self.revision else self.imported

    @property
    def token(self) -> str:
        """Name the revision in force, so that an edit can say what it was made from."""
        return self.revision.annotation.token if self.revision else ""

    @property
    def sentences(self) -> list[Sentence]:
        return conllu.loads(self.conllu)


class Revision(models.Model):
    """The CoNLL-U that an annotation gave. It holds a person's decisions, and no suggestions."""

    annotation = models.OneToOneField("annotation.Annotation", models.CASCADE, primary_key=True)
    conllu = models.TextField(blank=True)


class Word(models.Model):
    """The words of the trees in force, for searching. Forms and lemmas are in folded case."""

    tree = models.ForeignKey(Tree, models.CASCADE, related_name="words")
    project = models.ForeignKey("projects.Project", models.CASCADE, "+")
    place = models.PositiveIntegerField()  # among the item's words, from 0
    form = models.TextField()
    lemma = models.TextField()
    upos = models.TextField()
    relation = models.TextField()
    head_form = models.TextField()
    head_lemma = models.TextField()
    head_upos = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["form", "project"], name="words_by_form")]


class Suggestion(models.Model):
    """The parser's guesses for an item that is queued or in someone's hands."""

    item = models.OneToOneField("projects.Item", models.CASCADE, primary_key=True)
    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="suggestions")
    token = models.CharField(max_length=64, blank=True)  # of the revision that it completes
    words = models.JSONField()  # the fields of a Guess for each word, and whether to ask about it


class Tuning(models.Model):
    """A fine-tuned parser, and how it did on dev trees beside the one that it started from."""

    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="tunings")
    created_at = models.DateTimeField(auto_now_add=True)
    encoder = models.CharField(max_length=300)
    folder = models.CharField(max_length=200, blank=True)  # empty once it is of no more use
    dev_count = models.PositiveIntegerField()
    las = models.FloatField(null=True)  # None when there were too few dev trees
    rival_las = models.FloatField(null=True)
    is_active = models.BooleanField(default=False)
    origin = models.CharField(max_length=200, blank=True)  # the run that made it, if one did


class ParserState(models.Model):
    """Where the loop stands. Pages read `report`; a worker that starts goes on from the rest."""

    project = models.OneToOneField("projects.Project", models.CASCADE, primary_key=True)
    number = models.PositiveIntegerField(default=0)  # turns so far
    report = models.JSONField(default=dict)  # the fields of a Report
    encoder = models.CharField(max_length=300, blank=True)
    tuning = models.ForeignKey(Tuning, models.SET_NULL, "+", null=True)
    weights = models.FileField(upload_to="parsers")
    checksum = models.CharField(max_length=64, blank=True)  # of those
    inventory = models.JSONField(default=dict)
    passes = models.JSONField(default=list)  # [key, count] for each tree


class Snapshot(models.Model):
    """How an earlier parser parsed the test sentences, to be scored on today's trees."""

    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="snapshots")
    heads = models.PositiveIntegerField()  # that it had learned from
    parses = models.JSONField()  # CoNLL-U, by item id
