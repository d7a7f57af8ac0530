from django.db import models

from annotator.accounts.models import Project, User
from annotator.discourse.models import StoredGraph
from annotator.jobs.models import Job
from evaluation.reports.discourse.keyed import read_comparison
from evaluation.stats.parser_report import ParserResults


class Comparison(models.Model):
    """Parsers' scores on some gold graphs, as those stood when its job ran.

    The figures never change.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    key = models.CharField(
        max_length=64, default="", help_text="The idempotency key of the request that made it."
    )
    title = models.TextField()
    about = models.TextField(help_text="Which gold graphs.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    data = models.TextField(
        blank=True, help_text="The report as JSON. Empty until the job has run."
    )

    def __str__(self) -> str:
        return self.title

    @property
    def report(self) -> ParserResults | None:
        return read_comparison(self.data) if self.data else None


class TrainedWeights(models.Model):
    """Weights that a project trained. Its jobs use them once a manager promotes them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    model = models.CharField(max_length=100)
    key = models.CharField(
        max_length=64, default="", help_text="Keeps a job that runs twice from training twice."
    )
    file = models.FileField(upload_to="weights/")
    card = models.JSONField()
    comparison = models.ForeignKey(Comparison, models.SET_NULL, null=True, related_name="+")
    in_use = models.BooleanField(default=False)
    replaced = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="What a roll-back returns to. Empty: shipped.",
    )
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "trained weights"
        constraints = [
            models.UniqueConstraint(
                fields=["project", "model"], condition=models.Q(in_use=True), name="one_in_use"
            )
        ]

    def __str__(self) -> str:
        return f"{self.model}-{self.pk}"

    @property
    def scores_worse(self) -> bool:
        """Than the weights that were in use, in typed F1 on the held-out dialogues."""
        report = self.comparison.report if self.comparison else None
        return report is not None and report.second_is_worse

    def read(self) -> bytes:
        with self.file.storage.open(self.file.name or "") as file:
            return bytes(file.read())


class Doubt(models.Model):
    """A person's link that a parser which never saw the dialogue disputes, and the link that it
    prefers."""

    graph = models.ForeignKey(StoredGraph, models.CASCADE, related_name="+")
    source = models.CharField(max_length=64)
    target = models.CharField(max_length=64)
    type = models.CharField(max_length=100)
    preferred_source = models.CharField(max_length=64)
    preferred_target = models.CharField(max_length=64)
    preferred_type = models.CharField(max_length=100)
    confidence = models.FloatField(help_text="In the preferred link.")
    dismissed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    revision = models.PositiveIntegerField(null=True, help_text="The graph's, when it was checked.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["graph", "source", "target", "type"], name="one_doubt_a_link"
            )
        ]

    def __str__(self) -> str:
        return f"{self.type} from {self.source} to {self.target}"
