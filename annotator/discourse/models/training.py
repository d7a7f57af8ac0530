import msgspec
from django.db import models

from annotator.accounts.models import User
from annotator.corpus.models import Game
from annotator.discourse.models.campaigns import Campaign
from annotator.discourse.models.graphs import StoredGraph
from annotator.sdrt.differences import Scored
from annotator.sdrt.graph import Graph


class Gold(models.Model):
    """A copy of the graph that a training or check dialogue is scored against. It never changes."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="golds")
    game = models.ForeignKey(Game, models.CASCADE, related_name="+")
    round = models.PositiveSmallIntegerField(
        null=True, help_text="Empty for a check. Training rounds after the first are kept spare."
    )
    origin = models.CharField(max_length=300, help_text="The file or campaign that it is from.")
    makers = models.ManyToManyField(
        User, related_name="+", help_text="Who had annotated or reviewed the dialogue before."
    )
    scored_data = models.JSONField("scored")
    data = models.TextField(help_text="The graph as JSON.")
    start_data = models.TextField(blank=True, help_text="What a training dialogue starts from.")
    start_graph = models.ForeignKey(StoredGraph, models.RESTRICT, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "game"], name="one_gold_a_game")]

    def __str__(self) -> str:
        return f"Gold of {self.game}"

    @property
    def graph(self) -> Graph:
        return msgspec.json.decode(self.data, type=Graph)

    @property
    def start(self) -> Graph:
        return msgspec.json.decode(self.start_data, type=Graph)

    @property
    def scored(self) -> Scored:
        return msgspec.convert(self.scored_data, Scored)


class Trainee(models.Model):
    """Where an annotator stands in a campaign's training."""

    class State(models.TextChoices):
        TRAINING = "training", "in training"
        PASSED = "passed", "passed"
        FAILED = "failed", "below the pass mark"
        ADMITTED = "admitted", "let through"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="trainees")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.TRAINING)
    round = models.PositiveSmallIntegerField(default=1, help_text="Of their latest try.")
    scores = models.JSONField(default=list, help_text="Of each finished try, from 0 to 1.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "user"], name="trained_once")]

    def __str__(self) -> str:
        return f"{self.user} in {self.campaign}"

    @property
    def is_held_back(self) -> bool:
        return self.state in (self.State.TRAINING, self.State.FAILED)


class Reply(models.Model):
    """What an annotator and the reviewers say to each other about a graph's differences."""

    graph = models.ForeignKey(StoredGraph, models.CASCADE, related_name="replies")
    key = models.CharField(max_length=64, help_text="The writer's idempotency key.")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    unit = models.CharField(
        max_length=64, blank=True, help_text="Of the annotator's graph. Empty for all of it."
    )
    text = models.TextField()
    read = models.BooleanField(default=False, help_text="By the other side.")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "replies"
        constraints = [models.UniqueConstraint(fields=["graph", "key"], name="one_reply_a_key")]

    def __str__(self) -> str:
        return f"Reply by {self.author}"
