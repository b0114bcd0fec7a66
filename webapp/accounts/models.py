from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models


class CaseBlindUserManager(UserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        # Phones capitalise the first letter of whatever is typed.
        return self.get(username__iexact=username)


class User(AbstractUser):
    # Django's own validator refuses spaces, and the vowel signs of Indic scripts.
    username = models.CharField("name", max_length=150, unique=True)

    objects = CaseBlindUserManager()  # type: ignore[misc]


class Invitation(models.Model):
    """A link that works once. Without a project, it makes the installation's first account."""

    token_hash = models.CharField(max_length=64, unique=True)
    project = models.ForeignKey("projects.Project", models.CASCADE, null=True)
    role = models.CharField(max_length=16, blank=True)
    expires_at = models.DateTimeField()
