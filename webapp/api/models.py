from django.conf import settings
from django.db import models


class Token(models.Model):
    """A program's way to act as one person. Only a hash of its secret is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    project = models.ForeignKey("projects.Project", models.CASCADE, "+", null=True, blank=True)
    secret_hash = models.CharField(max_length=64, unique=True)
    password_mark = models.CharField(max_length=64)  # so that a new password cancels it
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"token {self.pk}"  # the throttle counts by this


class Receipt(models.Model):
    """What a post with an Idempotency-Key made."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "+", db_index=False)
    key = models.CharField(max_length=64)
    request = models.CharField(max_length=64)  # a hash of its path and its content
    made = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="receipt_once")]
