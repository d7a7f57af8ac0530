import hashlib
import secrets

from django.contrib.auth.models import AbstractUser
from django.db import models


def new_secret() -> tuple[str, str]:
    """A secret to show once, and the hash of it to store."""
    secret = secrets.token_urlsafe(24)
    return secret, hash_secret(secret)


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Role(models.TextChoices):
    """Each role can do all that the ones before it can."""

    EVALUATOR = "evaluator"
    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    MANAGER = "manager"


class User(AbstractUser):
    crowd_id = models.CharField(
        max_length=100, blank=True, help_text="The id under which a guest came by a crowd link."
    )

    @property
    def is_guest(self) -> bool:
        """A guest has no password, stays an evaluator, and sees only studies joined by a link."""
        return bool(self.crowd_id)

    @property
    def browser_key(self) -> str:
        """Names their unsent work in a browser. The time tells installations at one URL apart."""
        return f"{self.pk}-{self.date_joined.timestamp():.0f}"

    @property
    def label(self) -> str:
        return self.crowd_id or self.username

    def __str__(self) -> str:
        return self.label


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    demo_offered = models.BooleanField(
        default=False, help_text="Once true, `serve` does not load the demo again."
    )

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    joined = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_role_a_project")
        ]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"

    def has_role(self, role: str) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def annotates(self) -> bool:
        return self.has_role(Role.ANNOTATOR)

    @property
    def reviews(self) -> bool:
        """Reviewers and managers can open the corpus, so they are not blind."""
        return self.has_role(Role.REVIEWER)

    @property
    def manages(self) -> bool:
        return self.has_role(Role.MANAGER)


class Invitation(models.Model):
    """A link that admits one person. It is deleted when used or revoked."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    secret_hash = models.CharField(max_length=64, unique=True)
    created_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation as {self.role}"


class PasswordLink(models.Model):
    """A link that sets a member's password. It is deleted when used or revoked."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="password_links")
    secret_hash = models.CharField(max_length=64, unique=True)
    password_stamp = models.CharField(
        max_length=64, help_text="Ends the link when the password changes."
    )
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Password link for {self.user}"


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    secret_hash = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    shut_out_of = models.ManyToManyField(
        Project,
        related_name="+",
        help_text="The projects that its owner was removed from since it was made.",
    )

    def __str__(self) -> str:
        return self.name


class AuditEntry(models.Model):
    """Who did what. People are named by reference alone, so an erasure reaches here too."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="audit_log")
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=300)
    subject = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.action
