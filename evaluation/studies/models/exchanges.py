"""The record of a study's requests to chat models."""

from django.db import models

from annotator.corpus.models import Game
from evaluation.studies.models.contents import Study


class Exchange(models.Model):
    """What came of asking a chat model once. It outlives its system, as its cost does."""

    class Outcome(models.TextChoices):
        ANSWERED = "answered"
        SKIPPED = "skipped"  # its scenario is not asked again until a manager says so
        LEFT_OUT = "left_out"  # it was skipped, and its scenario was then taken out of the study
        SPENT = "spent"  # only its tokens matter
        TRIAL = "trial"

    study = models.ForeignKey(Study, models.CASCADE, related_name="exchanges")
    system = models.CharField(max_length=100)
    settings = models.CharField(max_length=64, help_text="Their fingerprint.")
    game = models.ForeignKey(Game, models.CASCADE, null=True, related_name="+")
    utterance = models.PositiveIntegerField(null=True)
    outcome = models.CharField(max_length=10, choices=Outcome)
    reason = models.TextField(blank=True, help_text="Why there was no utterance.")
    input_tokens = models.BigIntegerField()
    output_tokens = models.BigIntegerField()
    reasoning_tokens = models.BigIntegerField(help_text="A part of the output.")
    trial = models.JSONField(null=True, help_text="The key of a trial, and its whole answer.")

    def __str__(self) -> str:
        return f"{self.system}: {self.outcome}"
