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

    @property
    def project_ids(self) -> list[int]:
        """Those that they may open."""
        return list(self.memberships.filter(admission="admitted").values_list("project", flat=True))


class Invitation(models.Model):
    """A link that lets people in. Without a project, it makes the installation's first account."""

    token_hash = models.CharField(max_length=64, unique=True)
    seed = models.CharField(max_length=32, blank=True)  # with the secret key, it gives the token
    project = models.ForeignKey("projects.Project", models.CASCADE, "invitations", null=True)
    role = models.CharField(max_length=16, blank=True)
    is_reusable = models.BooleanField(default=False)
    needs_admission = models.BooleanField(default=False)
    expires_at = models.DateTimeField()


class Knock(models.Model):
    """A recent try at signing in or joining, kept for the throttle."""

    key = models.BigIntegerField(db_index=True)  # a digest of a name, an address or both
    expires_at = models.DateTimeField(db_index=True)
