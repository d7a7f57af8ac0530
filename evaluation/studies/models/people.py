"""Who takes part in a study, and what they answer."""

from typing import Any

from django.db import models
from django.dispatch import receiver

from annotator.accounts.identity import erased
from annotator.accounts.models import User
from annotator.assignments.models import Assignment
from evaluation.studies.models.contents import Study


class Participant(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    number = models.PositiveIntegerField(help_text="Makes their pseudonym.")
    consented = models.DateTimeField(null=True)
    declined = models.BooleanField(
        default=False, db_default=False, help_text="Their latest answer to the consent form was no."
    )
    introduced = models.BooleanField(
        default=False, help_text="Has read the instructions and done the practice."
    )
    excluded = models.BooleanField(default=False)
    reason = models.CharField(max_length=500, blank=True, help_text="For the exclusion.")
    is_model = models.BooleanField(
        default=False, db_default=False, help_text="Their answers are a model judge's."
    )
    ended = models.CharField(
        max_length=20,
        blank=True,
        default="",
        db_default="",
        help_text="The study's rule that excluded them. It stays if they are let back in.",
    )
    forgiven = models.PositiveIntegerField(
        default=0, db_default=0, help_text="The controls that they had failed when let back in."
    )
    practice = models.JSONField(null=True, help_text="Their answers to a qualification, so far.")
    score = models.FloatField(null=True, help_text="In the qualification, from 0 to 100.")
    before = models.JSONField(null=True, help_text="Their answers to the first questionnaire.")
    after = models.JSONField(null=True, help_text="To the last one. Empty if they skipped it.")
    arrived = models.DateTimeField(null=True)
    reached = models.CharField(
        max_length=20, blank=True, default="", db_default="", help_text="A crowd worker's outcome."
    )
    stopped = models.DateTimeField(
        null=True, help_text="When they last answered a qualification or a questionnaire."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "user"], name="one_participant_a_user"),
            models.UniqueConstraint(fields=["study", "number"], name="one_participant_a_number"),
        ]

    def __str__(self) -> str:
        return f"E{self.number}"


@receiver(erased)
def _forget_questionnaires(user: User, **_: Any) -> None:
    """Judgments are about the candidates and stay. These answers are about the person."""
    Participant.objects.filter(user=user).update(before=None, after=None)


class Sheet(models.Model):
    """A scenario as one evaluator has it."""

    assignment = models.OneToOneField(
        Assignment, models.CASCADE, primary_key=True, related_name="sheet"
    )
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="sheets")
    number = models.PositiveIntegerField(help_text="Counts this evaluator's sheets, from 1.")
    order = models.JSONField(help_text="The ids of the shown texts, top to bottom.")
    draft = models.JSONField(null=True)
    revision = models.PositiveIntegerField(default=0, help_text="That of the latest judgment.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "number"], name="one_sheet_a_number")
        ]

    def __str__(self) -> str:
        return f"{self.participant}, sheet {self.number}"


class Judgment(models.Model):
    """Judgments are only ever added. A changed answer is the next revision."""

    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="judgments")
    revision = models.PositiveIntegerField()
    key = models.CharField(max_length=64, help_text="The writer's idempotency key.")
    answers = models.JSONField(help_text="By criterion, for each text in the sheet's order.")
    skipped = models.CharField(
        max_length=500, blank=True, help_text="The reason, if the scenario was skipped."
    )
    comment = models.TextField(blank=True)
    seconds = models.FloatField(help_text="Active time on the sheet, over all its revisions.")
    unblinded = models.BooleanField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sheet", "revision"], name="one_judgment_a_revision"),
            models.UniqueConstraint(fields=["sheet", "key"], name="one_judgment_a_key"),
        ]

    def __str__(self) -> str:
        return f"{self.sheet}, revision {self.revision}"
