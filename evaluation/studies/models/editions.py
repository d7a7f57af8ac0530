"""Editions, by which a study's rows are written unseen and then published."""

from typing import TypeVar

from django.db import models

_RETIRED = "retired"  # as an edition's `change`

_M = TypeVar("_M", bound=models.Model)


class EditionQuerySet(models.QuerySet["Edition"]):
    def retire(self, unless: str | None = None) -> None:
        """Hide them for good, `unless` the change with that token made them."""
        rows = self if unless is None else self.exclude(change=unless)
        rows.update(live=False, change=_RETIRED)


class Edition(models.Model):
    """A study's scenarios, or one system's outputs, which one small write can show or hide."""

    study = models.ForeignKey("studies.Study", models.CASCADE, related_name="editions")
    system = models.CharField(max_length=100, blank=True, help_text="Empty for the scenarios.")
    live = models.BooleanField(default=False)
    change = models.CharField(
        max_length=32, blank=True, help_text="The token of the change that made it."
    )
    size = models.PositiveIntegerField(default=0, help_text="How many scenarios.")
    tally = models.JSONField(default=dict, help_text="Counts that are slow to repeat.")
    revision = models.PositiveIntegerField(default=0, help_text="Counts a generator's additions.")

    objects = EditionQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.system or 'Scenarios'}, edition {self.pk}"


class LiveManager(models.Manager[_M]):
    """Only `_base_manager` finds the rows of a hidden edition."""

    def get_queryset(self) -> models.QuerySet[_M]:
        return super().get_queryset().exclude(edition__live=False)
