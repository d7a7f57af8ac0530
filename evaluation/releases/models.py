import msgspec
from django.db import models
from django.utils.text import slugify
from msgspec import Struct

from annotator.accounts.models import Project

FOLDER = "releases/"  # in the storage


class ReleaseFacts(Struct, frozen=True):
    campaigns: list[str]  # as they were called
    demo: bool
    dialogues: int
    units: int
    links: int
    labels: int  # on units and on spans
    splits: dict[str, int]
    previous: str | None  # the release with which its changes compare it


def stem_of(name: str) -> str:
    """Of its file and its folder. `1.0` and `10` differ."""
    return ".".join(filter(None, (slugify(part, allow_unicode=True) for part in name.split("."))))


class Release(models.Model):
    """It points to no campaign, game or person, so nothing that happens to those can touch it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=60)
    stem = models.CharField(max_length=200, help_text="The name, as files spell it.")
    key = models.CharField(max_length=64, help_text="Of the request that made it.")
    created = models.DateTimeField()
    file = models.CharField(max_length=255, help_text="Its zip's name in the storage.")
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64, help_text="Of the zip.")
    plan_data = models.JSONField("plan", help_text="What its maker asked for.")
    facts_data = models.JSONField("facts")
    datasheet = models.TextField(help_text="As the zip has it.")
    changes = models.TextField(help_text="As the zip has them.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "stem"], name="one_release_a_name")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def file_name(self) -> str:
        return f"{self.project.slug}-{self.stem}.zip"

    @property
    def facts(self) -> ReleaseFacts:
        return msgspec.convert(self.facts_data, ReleaseFacts)
