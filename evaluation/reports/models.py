from django.db import models

from annotator.accounts.models import User
from evaluation.studies.models import Shown, Study


class Appended(models.Model):
    """Rows are only ever added. A change is the next revision."""

    revision = models.PositiveIntegerField()
    key = models.CharField(max_length=64, help_text="The writer's idempotency key.")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class Decision(Appended):
    """A reviewer's label for an item with no majority."""

    shown = models.ForeignKey(Shown, models.CASCADE, related_name="decisions")
    criterion = models.CharField(max_length=60)
    labels = models.JSONField(help_text="Empty when the decision is withdrawn.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["shown", "criterion", "revision"], name="one_decision_a_revision"
            )
        ]

    def __str__(self) -> str:
        return f"{self.criterion} of item {self.shown_id}, revision {self.revision}"


class AnalysisRevision(Appended):
    """A study's recoding and outcomes."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="analyses")
    data = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "revision"], name="one_analysis_a_revision")
        ]

    def __str__(self) -> str:
        return f"{self.study}, analysis {self.revision}"
