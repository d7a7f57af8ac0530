from typing import ClassVar, Self

from django.db import models

from evaluation.studies.models import Participant, Scenario, Study

MAX_JUDGE_NAME = 60


class JudgeManager(models.Manager["Judge"]):
    """Only `_base_manager` finds one that has been removed."""

    def get_queryset(self) -> models.QuerySet["Judge"]:
        return super().get_queryset().filter(removed=False)


class Judge(models.Model):
    class Source(models.TextChoices):
        CHAT = "chat"
        UPLOAD = "upload"
        METRIC = "metric"

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    name = models.CharField(max_length=MAX_JUDGE_NAME)
    source = models.CharField(max_length=10, choices=Source)
    chat = models.JSONField(null=True, help_text="A chat model's settings and prompt.")
    provenance = models.JSONField(default=dict, help_text="Where other answers came from.")
    participant = models.ForeignKey(
        Participant,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="The evaluator who was really this model.",
    )
    revision = models.PositiveIntegerField(default=0, help_text="Counts its changes.")
    removed = models.BooleanField(default=False, help_text="Its rows have yet to be deleted.")

    objects: ClassVar[models.Manager[Self]] = JudgeManager()  # type: ignore[assignment]

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "name"], condition=models.Q(removed=False), name="one_judge_a_name"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def touch(self) -> bool:
        """Within the transaction that changes its verdicts. False if it has been removed."""
        return bool(Judge.objects.filter(pk=self.pk).update(revision=models.F("revision") + 1))


class Verdict(models.Model):
    """What one judge said of one scenario. A study grows by whole scenarios, so it stays whole."""

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="verdicts")
    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="+")
    items = models.JSONField(help_text="The ids of the shown texts, in the order they were asked.")
    values = models.JSONField(help_text="For each of them its answers, or a metric's score.")
    unfit = models.JSONField(default=list, help_text="Each misfit's item, criterion and cause.")
    answered = models.PositiveSmallIntegerField(help_text="How many of the items have an answer.")
    misfits = models.PositiveSmallIntegerField(help_text="The length of `unfit`.")
    reason = models.TextField(blank=True, help_text="Why a chat model gave no answer at all.")
    asked = models.JSONField(null=True, help_text="The parameters, and the model that was served.")
    prompt = models.TextField(blank=True)
    reply = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["judge", "scenario"], name="one_verdict_a_scenario")
        ]

    def __str__(self) -> str:
        return f"{self.judge} on {self.scenario}"
