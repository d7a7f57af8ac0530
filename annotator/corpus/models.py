from functools import cached_property
from typing import ClassVar, Self, TypeVar

import msgspec
from django.db import models
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from annotator.accounts.models import Project
from annotator.formats.corpora import Profile
from annotator.formats.game_names import own_name
from annotator.formats.splits import SPLITS
from annotator.world.arena import Arena
from annotator.world.blocks import Block, World, from_blocks
from annotator.world.game import Backdrop, Event
from annotator.world.roles import Roles

Row = TypeVar("Row", bound=models.Model)

DEMO_KEY = ":demo"  # of the demo's model-written corpus. No file's name gives it.


class Demo(models.Model):
    """Owns a project's demo data, which is deleted with this row. Real data has no link to it."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="demo")

    def __str__(self) -> str:
        return f"Demo of {self.project}"


class Import(models.Model):
    """One run of an import. Nobody sees the rows that it writes until it is published."""

    class State(models.TextChoices):
        WRITING = "writing"
        ABANDONED = "abandoned"  # its rows are being cleared, as a deleted corpus's are
        PUBLISHED = "published"  # some games may have yet to take their new version
        DONE = "done"

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.WRITING)
    heartbeat = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Import {self.pk}"


class PublishedManager(models.Manager[Row]):
    """Leaves out the rows of unpublished imports. It reads an index alone to find them."""

    def get_queryset(self) -> models.QuerySet[Row]:
        # As text, since building a subquery for every query would cost more than running it.
        hidden = (
            f"SELECT id FROM {self.model._meta.db_table} WHERE brought_by_id IN "
            "(SELECT id FROM corpus_import WHERE state IN ('writing', 'abandoned'))"
        )
        return super().get_queryset().exclude(pk__in=RawSQL(hidden, ()))


class Importable(models.Model):
    """A row that an import may write. Its default manager must be a `PublishedManager`.

    That hides it from related managers too. It does not hide it from a join that leads down to it,
    such as `games.filter(graphs__…)`, so write those as subqueries.
    """

    brought_by = models.ForeignKey(Import, models.RESTRICT, null=True, related_name="+")

    class Meta:
        abstract = True


class Corpus(Importable):
    """Games that share a world and two roles."""

    # Null while it is hidden, so that it takes no name.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="corpora")
    demo = models.ForeignKey(Demo, models.CASCADE, null=True, related_name="+")
    key = models.CharField(max_length=100, help_text="By which files find it. It never changes.")
    name = models.CharField(max_length=100)
    arena_data = models.JSONField(null=True)
    architect = models.CharField(max_length=40)
    builder = models.CharField(max_length=40)
    language = models.CharField(max_length=35, blank=True)
    credit = models.TextField(blank=True)

    objects: ClassVar[PublishedManager[Self]] = PublishedManager()

    class Meta:
        verbose_name_plural = "corpora"
        constraints = [
            models.UniqueConstraint(fields=["project", "key"], name="one_corpus_a_key"),
            models.UniqueConstraint(fields=["project", "name"], name="one_corpus_a_name"),
        ]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def arena(self) -> Arena | None:
        return None if self.arena_data is None else msgspec.convert(self.arena_data, Arena)

    @property
    def is_model_written(self) -> bool:
        """The demo also owns the games that people have played in it."""
        return self.demo_id is not None and self.key == DEMO_KEY

    @property
    def roles(self) -> Roles:
        return Roles(self.architect, self.builder)

    @property
    def profile(self) -> Profile:
        return Profile(self.key, self.name, self.arena, self.roles, self.language, self.credit)


class Target(Importable):
    """Logs and splits name targets, so a row can exist before its blocks are imported."""

    # Null while it is hidden, so that it takes no name.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="targets")
    demo = models.ForeignKey(Demo, models.CASCADE, null=True, related_name="+")
    corpus = models.ForeignKey(Corpus, models.RESTRICT, related_name="targets")
    name = models.CharField(max_length=200)
    own_name = models.CharField(max_length=200, help_text="Its name in its corpus's files.")
    split = models.CharField(
        max_length=10, blank=True, choices=[(split, split) for split in SPLITS]
    )
    blocks = models.JSONField(null=True)
    built_here = models.BooleanField(default=False, help_text="In the editor, and not imported.")

    objects: ClassVar[PublishedManager[Self]] = PublishedManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_target_a_name")
        ]
        indexes = [models.Index(fields=["brought_by", "name"], name="targets_of_an_import")]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def world(self) -> World:
        return from_blocks(msgspec.convert(self.blocks or [], list[Block]))


def split_of_game(path: str = "") -> Coalesce:
    """`Game.split` in a query. `path` leads to the game, and is such as `game__`."""
    blank = models.Value("")
    own = NullIf(f"{path}own_split", blank)
    return Coalesce(own, f"{path}target__split", blank, output_field=models.CharField())


class GameQuerySet(models.QuerySet["Game"]):
    def real(self) -> "GameQuerySet":
        return self.filter(demo=None)

    def with_target(self) -> "GameQuerySet":
        return self.filter(target__blocks__isnull=False)

    def of_split(self, split: str) -> "GameQuerySet":
        """A split of the corpus, `all` of it, or the `demo`. Demo and real games never mix.

        Games that were played in the demo are in none, since its studies say “model-written”.
        """
        if split == "demo":
            return self.exclude(demo=None).filter(corpus__key=DEMO_KEY)
        if split == "all":
            return self.real()
        return self.real().alias(side=split_of_game()).filter(side="" if split == "none" else split)

    def of_corpus(self, corpus: Corpus | int | None) -> "GameQuerySet":
        """All of them, if none is named."""
        return self.filter(corpus=corpus) if corpus else self

    def stamp(self) -> object:
        """Different when one comes or goes, or gets a new version, as it does with a new name.

        Whatever renames a corpus, or changes its roles or its games' splits, forgets all results.
        """
        return self.aggregate(models.Count("pk"), models.Max("current"))


GameManager = PublishedManager.from_queryset(GameQuerySet)


class Game(Importable):
    # Null while it is hidden, so that it takes no name.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="games")
    demo = models.ForeignKey(Demo, models.CASCADE, null=True, related_name="+")
    corpus = models.ForeignKey(Corpus, models.RESTRICT, related_name="games")
    name = models.CharField(max_length=200)
    dialogue_id = models.CharField(max_length=200, help_text="Its id in its corpus's files.")
    own_split = models.CharField(max_length=10, blank=True, help_text="Or else its target's.")
    start = models.JSONField(null=True, help_text="The blocks that stand when it begins.")
    labels = models.JSONField(default=dict, help_text="What its corpus says of the whole game.")
    target = models.ForeignKey(Target, models.RESTRICT, null=True, related_name="games")
    current = models.OneToOneField("GameVersion", models.SET_NULL, null=True, related_name="+")

    objects = GameManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_game_a_name")]
        indexes = [models.Index(fields=["brought_by", "name"], name="games_of_an_import")]

    def __str__(self) -> str:
        return self.name

    @property
    def version(self) -> "GameVersion":
        assert self.current is not None  # null only inside the transaction that makes the game
        return self.current

    @property
    def own_name(self) -> str:
        """As its corpus's files name it. `name` differs if another game had that name first."""
        return own_name(self.name, self.dialogue_id)

    @property
    def split(self) -> str:
        return self.own_split or (self.target.split if self.target else "")

    @property
    def label_list(self) -> list[tuple[str, str]]:
        """For templates, in which a label called `items` would hide the others."""
        return sorted(self.labels.items())

    @cached_property
    def backdrop(self) -> Backdrop:
        start = from_blocks(msgspec.convert(self.start or [], list[Block]))
        return Backdrop(self.corpus.arena, self.corpus.roles, start, self.corpus.language)

    @property
    def has_blocks(self) -> bool:
        """Whether there is anything to draw."""
        found = self.version.moves or self.start or (self.target and self.target.blocks)
        return self.corpus.arena is not None and bool(found)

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
        CORPUS = 4, "corpus file"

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


class WaitingVersion(models.Model):
    """An import's version of a game that existed, which takes it once the import is published."""

    brought_by = models.ForeignKey(Import, models.CASCADE, related_name="waiting")
    game = models.ForeignKey(Game, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200, help_text="The game's name from then on.")
    source = models.PositiveSmallIntegerField(choices=GameVersion.Source)
    data = models.TextField(help_text="The events as JSON.")

    def __str__(self) -> str:
        return f"{self.name} from its {self.get_source_display()}"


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
