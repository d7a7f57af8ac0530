from functools import cached_property

import msgspec
from django.db import models

from annotator.accounts.models import Project
from annotator.formats.splits import SPLITS
from annotator.world.blocks import Block, World, from_blocks
from annotator.world.game import Event


class Demo(models.Model):
    """Owns a project's demo data, which is deleted with this row. Real data has no link to it."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="demo")

    def __str__(self) -> str:
        return f"Demo of {self.project}"


class Target(models.Model):
    """Logs and splits name targets, so a row can exist before its blocks are imported."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="targets")
    demo = models.ForeignKey(Demo, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=100)
    split = models.CharField(
        max_length=10, blank=True, choices=[(split, split) for split in SPLITS]
    )
    blocks = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_target_a_name")
        ]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def world(self) -> World:
        return from_blocks(msgspec.convert(self.blocks or [], list[Block]))


class GameQuerySet(models.QuerySet["Game"]):
    def real(self) -> "GameQuerySet":
        return self.filter(demo=None)

    def with_target(self) -> "GameQuerySet":
        return self.filter(target__blocks__isnull=False)

    def of_split(self, split: str) -> "GameQuerySet":
        """A split of the corpus, `all` of it, or the `demo`. Demo and real games never mix."""
        if split == "demo":
            return self.exclude(demo=None)
        if split == "all":
            return self.real()
        return self.real().filter(target__split="" if split == "none" else split)


class Game(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="games")
    demo = models.ForeignKey(Demo, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=200)
    dialogue_id = models.CharField(max_length=200, help_text="Its id in dialogue JSON.")
    target = models.ForeignKey(Target, models.RESTRICT, null=True, related_name="games")
    current = models.OneToOneField("GameVersion", models.SET_NULL, null=True, related_name="+")

    objects = GameQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_game_a_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def version(self) -> "GameVersion":
        assert self.current is not None  # null only inside the transaction that makes the game
        return self.current

    @property
    def target_world(self) -> World:
        """Empty when the game has no target, or its blocks have not been imported."""
        return self.target.world if self.target else {}


class GameVersion(models.Model):
    """A game's events from one source. It never changes, so anchors and scenarios stay true."""

    class Source(models.IntegerChoices):
        """A higher source outranks a lower."""

        DIALOGUE = 1, "discourse graph"
        TRANSCRIPT = 2, "transcript"
        LOG = 3, "log"

    game = models.ForeignKey(Game, models.CASCADE, related_name="versions")
    source = models.PositiveSmallIntegerField(choices=Source)
    digest = models.CharField(max_length=64)
    architect_messages = models.PositiveIntegerField()
    builder_messages = models.PositiveIntegerField()
    messages = models.PositiveIntegerField()
    places = models.PositiveIntegerField()
    picks = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)
    chat = models.TextField(help_text="The messages, case-folded for search.")
    data = models.TextField(help_text="The events as JSON.")
    outline = models.TextField(help_text="One letter for each event.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["game", "digest"], name="one_version_a_digest")
        ]

    def __str__(self) -> str:
        return f"{self.game} from its {self.get_source_display()}"

    @cached_property
    def events(self) -> list[Event]:
        return msgspec.json.decode(self.data, type=list[Event])

    @property
    def moves(self) -> int:
        return self.places + self.picks


class Lexicon(models.Model):
    """A keyword list, or the map of synonyms."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="lexicons")
    name = models.CharField(max_length=50)
    entries = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_lexicon_a_name")
        ]

    def __str__(self) -> str:
        return self.name
