"""A study, and what it asks about."""

from typing import ClassVar, Self, cast

import msgspec
from django.db import models

from annotator.assignments.models import Item, Pool
from annotator.corpus.models import Corpus, Game, GameVersion
from annotator.world.game import Moment
from annotator.world.scene import Scene
from annotator.world.turns import Player, builder_moment, turn_in_words
from evaluation.protocol.blinding import scenario_scene
from evaluation.protocol.design import Design
from evaluation.protocol.setting import MDC_SETTING, Setting
from evaluation.studies.models.editions import Edition, LiveManager

DELETED = "deleted"  # as a study's `published`
# As the `system` of editions that came after the opening. No system's name starts with a space.
ADDED = " added"
REPEATED = " repeated"  # copies of an old system's outputs, which are shown beside a new one's


class Study(Pool):
    """Its design, scenarios and candidates are fixed when it opens. Then it can only grow."""

    design_data = models.JSONField("design")
    setting_data = models.JSONField(null=True, editable=False, help_text="Null for the MDC's.")
    crowd_secret = models.CharField(max_length=64, blank=True, db_index=True, editable=False)
    listed = models.JSONField(
        default=dict,
        editable=False,
        help_text="For a draft drawn from a file: its rows' utterances, by game.",
    )
    change = models.CharField(
        max_length=32,
        blank=True,
        default="",
        db_default="",
        editable=False,
        help_text="The token of the change under way.",
    )
    published = models.CharField(
        max_length=100,
        blank=True,
        default="",
        db_default="",
        editable=False,
        help_text="The key of the last change.",
    )
    change_began = models.DateTimeField(
        null=True, editable=False, help_text="Of the last change, until it has been swept up after."
    )
    extends = models.ForeignKey(
        "self",
        models.CASCADE,
        null=True,
        editable=False,
        related_name="additions",
        help_text="For a draft that only gathers what is to be added to that study.",
    )
    wave_data = models.JSONField(
        null=True, editable=False, help_text="For such a draft, the wave that it is to be."
    )
    looked = models.BooleanField(
        default=False,
        db_default=False,
        editable=False,
        help_text="Whether anybody has been shown results.",
    )
    _decoded: tuple[object, Design] | None = None

    class Meta:
        verbose_name_plural = "studies"

    @property
    def design(self) -> Design:
        """Decoded once for each value that `design_data` is given."""
        if self._decoded is None or self._decoded[0] is not self.design_data:
            self._decoded = self.design_data, msgspec.convert(self.design_data, Design)
        return self._decoded[1]

    @design.setter
    def design(self, design: Design) -> None:
        self.design_data = msgspec.json.decode(msgspec.json.encode(design))

    @property
    def setting(self) -> Setting:
        """What its games were like when they were drawn."""
        data = self.setting_data
        return MDC_SETTING if data is None else msgspec.convert(data, Setting)

    @setting.setter
    def setting(self, setting: Setting) -> None:
        data = msgspec.json.decode(msgspec.json.encode(setting))
        self.setting_data = None if setting == MDC_SETTING else data

    def corpora(self) -> models.QuerySet[Corpus]:
        if self.demo_id:
            return Corpus.objects.filter(demo=self.demo_id)
        return Corpus.objects.filter(project=self.project_id, key__in=self.setting.keys)

    def corpus_names(self) -> list[str]:
        """As they are called now. The demo has none."""
        return [] if self.demo_id else sorted(self.corpora().values_list("name", flat=True))

    @property
    def list_name(self) -> str | None:
        """The file whose scenarios a draft keeps to when it samples again, if there is one."""
        return self.design.sampling.listed_in or ("the study file" if self.listed else None)

    def outputs_of(self, system: str) -> "models.QuerySet[Candidate]":
        """By way of its edition, which an index covers."""
        if self.design.waves:
            editions = self.editions.filter(system__in=[system, ADDED], live=True)
            return Candidate._base_manager.filter(edition__in=editions, system=system)
        edition = self.editions.filter(system=system, live=True).values("pk")[:1]
        return Candidate._base_manager.filter(edition=models.Subquery(edition))

    @property
    def distinct_scenarios(self) -> "models.QuerySet[Scenario]":
        """Each moment once, without its repeats for a system that was added."""
        return self.scenarios.filter(is_repeat=False)

    def count_offered(self) -> int:
        """The scenarios that people are to judge, once it is open."""
        return self.items.filter(offered=True).count()

    def contents_stamp(self) -> list[tuple[int, int]]:
        """Different whenever its scenarios or outputs are."""
        return list(self.editions.filter(live=True).order_by("pk").values_list("pk", "revision"))

    def rows_up_to(self, most: int) -> int:
        """Its scenarios and outputs, the hidden ones too. Counting stops at `most` of each."""
        candidates = Candidate._base_manager.filter(study=self)
        return self.items.all()[:most].count() + candidates[:most].count()


class Scenario(models.Model):
    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="scenario")
    study = models.ForeignKey(Study, models.CASCADE, related_name="scenarios")
    version = models.ForeignKey(GameVersion, models.RESTRICT, related_name="+")
    utterance = models.PositiveIntegerField(
        help_text="Which of the game's Architect messages came next, or a Builder's turn's code."
    )
    stage = models.CharField(max_length=10)
    before = models.CharField(max_length=10)
    edition = models.ForeignKey(Edition, models.CASCADE, null=True, related_name="+")
    role = models.CharField(max_length=10, default="architect", db_default="architect")
    wave = models.PositiveSmallIntegerField(default=0, db_default=0)
    for_people = models.BooleanField(default=True, db_default=True)
    tied = models.BooleanField(
        default=False,
        db_default=False,
        help_text="Its systems gave one text, and there is nothing to ask of that but a rank.",
    )
    is_repeat = models.BooleanField(
        default=False,
        db_default=False,
        help_text="It asks about an earlier scenario's moment again, for a system that was added.",
    )

    objects: ClassVar[LiveManager[Self]] = LiveManager()

    def __str__(self) -> str:
        return f"{self.item.game}, {turn_in_words(cast(Player, self.role), self.utterance)}"

    @property
    def key(self) -> tuple[int, int]:
        """What candidates are filed under."""
        return self.item.game_id, self.utterance

    def moment(self) -> Moment:
        game = self.item.game
        events = self.version.events
        if self.role == "builder":
            return builder_moment(self.item.moment, events, game.backdrop)
        return Moment.before(self.item.moment, events, game.target_world, game.backdrop)

    def scene(self, design: Design, *, whole: bool = False) -> Scene:
        """With `whole`, it starts where the game does."""
        game = self.item.game
        moment = self.item.moment
        is_hidden = design.role == "builder" and not design.show_target
        target = {} if is_hidden else game.target_world
        context = moment if whole else design.context
        events = self.version.events
        return scenario_scene(events, moment, target, context, game.backdrop, design.role)


class Shown(models.Model):
    """A text that evaluators judge, made when the study opens. One with no candidates is a control.

    Evaluators never get its id, only its place in their own order.
    """

    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="shown")
    position = models.PositiveSmallIntegerField(
        help_text="In the order that each evaluator's is a rotation of."
    )
    text = models.TextField()

    def __str__(self) -> str:
        return self.text


class Candidate(models.Model):
    """A system's output as it came. A draft keeps those outside its sample, for sampling again.

    In an open study, one with no `shown` is of a system that its scenario was not dealt.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="candidates")
    system = models.CharField(max_length=100)
    game = models.ForeignKey(Game, models.RESTRICT, related_name="+")
    utterance = models.PositiveIntegerField()
    text = models.TextField()
    provenance = models.JSONField(
        default=dict, help_text="The model that made it here, with its prompt and settings."
    )
    shown = models.ForeignKey(Shown, models.SET_NULL, null=True, related_name="candidates")
    edition = models.ForeignKey(
        Edition, models.CASCADE, null=True, related_name="+", db_index=False
    )

    objects: ClassVar[LiveManager[Self]] = LiveManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["edition", "game", "utterance"], name="one_output_an_edition"
            )
        ]

    def __str__(self) -> str:
        return f"{self.system}: {self.text}"
