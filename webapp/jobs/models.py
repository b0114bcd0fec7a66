from django.db import models
from django.db.models import Q
from django.db.models.functions import Now


class Kind(models.TextChoices):
    IMPORT = "import", "Importing"
    ENCODE = "encode", "Encoding"
    FIT = "fit", "Training"
    SCORE = "score", "Scoring new messages"
    TRY = "try", "Trying a text"
    EXPORT = "export", "Making a dataset"
    ERASE = "erase", "Erasing"
    RECOUNT = "recount", "Counting the votes again"
    PARSE = "parse", "Training the parser"
    CURVE = "curve", "Tracing the learning curve"
    TUNE = "tune", "Fine-tuning"
    RUN = "run", "Running a method"


# Each queue has a worker of its own, so that a long import or encoding never delays a refit.
QUEUES: dict[str, str] = {
    Kind.IMPORT: "files",
    Kind.ENCODE: "encode",
    Kind.FIT: "fast",
    Kind.SCORE: "encode",  # where the encoder is. Bulk encoding gives way to these two.
    Kind.TRY: "encode",
    Kind.EXPORT: "exports",
    Kind.ERASE: "exports",
    Kind.RECOUNT: "fast",
    Kind.PARSE: "parse",
    Kind.CURVE: "slow",
    Kind.TUNE: "slow",
    Kind.RUN: "slow",
}
QUEUE_NAMES = tuple(dict.fromkeys(QUEUES.values()))


def kinds_in(queue: str) -> list[str]:
    return [kind for kind, its_queue in QUEUES.items() if its_queue == queue]


class State(models.TextChoices):
    WAITING = "waiting"
    RUNNING = "running"
    FAILED = "failed"


class Job(models.Model):
    """The truth about a piece of work. A Celery message only wakes a worker.

    A job that succeeds is deleted: its results are the record.
    """

    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=32, choices=Kind)
    subject = models.BigIntegerField(default=0)  # the id of what it works on, such as an upload
    state = models.CharField(max_length=16, choices=State, default=State.WAITING)
    attempt = models.PositiveIntegerField(default=0)
    deaths = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True)
    # Since when it has waited; or its last heartbeat, while it runs.
    touched_at = models.DateTimeField(db_default=Now())
    stage = models.CharField(max_length=200, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    cause = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "kind", "subject"],
                condition=Q(state=State.WAITING),
                name="requests_coalesce",
            ),
            models.UniqueConstraint(
                fields=["project", "kind"],
                condition=Q(state=State.RUNNING),
                name="one_run_at_a_time",
            ),
        ]

    @property
    def same_work(self) -> models.QuerySet["Job"]:
        return Job.objects.filter(project=self.project_id, kind=self.kind, subject=self.subject)


class Turn(models.Model):
    """When a queue last began a job for a project."""

    project = models.ForeignKey("projects.Project", models.CASCADE, "+", db_index=False)
    queue = models.CharField(max_length=32)
    taken_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "queue"], name="one_turn")]


class Worker(models.Model):
    name = models.CharField(max_length=300, primary_key=True)
    queue = models.CharField(max_length=32)
    seen_at = models.DateTimeField()


class Change(models.Model):
    """A counter that carries "this project has changed" from any process to the web process."""

    project = models.OneToOneField("projects.Project", models.CASCADE, primary_key=True)
    count = models.BigIntegerField(default=0)
