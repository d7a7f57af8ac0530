import msgspec
from django.db import models

from annotator.accounts.models import User
from annotator.discourse.models.campaigns import Campaign


class Example(msgspec.Struct, frozen=True):
    """A settled dispute. It names no annotator."""

    key: str
    entry: int
    game: int
    text: str  # Markdown


class Guidelines(models.Model):
    """One version of a campaign's guidelines. Versions are only added."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="guidelines")
    version = models.PositiveIntegerField(help_text="Counted from 1.")
    text = models.TextField(blank=True, help_text="Markdown.")
    example_data = models.JSONField("examples", default=list)
    change = models.CharField(max_length=300, blank=True, help_text="What is new in it.")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "guidelines"
        constraints = [
            models.UniqueConstraint(fields=["campaign", "version"], name="guidelines_in_order")
        ]

    def __str__(self) -> str:
        return f"Guidelines of {self.campaign}, version {self.version}"

    @property
    def examples(self) -> list[Example]:
        return msgspec.convert(self.example_data, list[Example])


class Reading(models.Model):
    """The latest version of a campaign's guidelines that a person has opened."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    version = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "user"], name="one_reading")]

    def __str__(self) -> str:
        return f"{self.user} has read version {self.version}"
