"""A room, who comes to it, and the games that they play there."""

from datetime import timedelta
from functools import cached_property
from typing import Any, cast

import msgspec
from django.db import models
from django.utils import timezone

from annotator.accounts.models import User
from annotator.assignments.models import Pool
from annotator.corpus.models import Corpus, Game, Target
from annotator.world.arena import Arena
from annotator.world.blocks import Block, World, from_blocks
from annotator.world.game import Backdrop, Event, Pose
from annotator.world.turns import Player
from evaluation.protocol.rooms import RoomDesign

BREAK = timedelta(seconds=15)  # a silence this long is a lost connection


def _world(blocks: Any) -> World:
    return from_blocks(msgspec.convert(blocks, list[Block]))


def backdrop_of(source: Corpus, start: Any) -> Backdrop:
    return Backdrop(source.arena, source.roles, _world(start), source.language)


class Room(Pool):
    """Its items are the games that have ended, so that other pools know who has seen them."""

    design_data = models.JSONField("design")
    crowd_secret = models.CharField(max_length=64, blank=True, db_index=True, editable=False)
    source = models.ForeignKey(
        Corpus, models.RESTRICT, related_name="+", help_text="Gives the world and the targets."
    )
    collection = models.ForeignKey(
        Corpus, models.SET_NULL, null=True, related_name="+", help_text="Takes the games."
    )

    @cached_property
    def design(self) -> RoomDesign:
        return msgspec.convert(self.design_data, RoomDesign)

    @property
    def arena(self) -> Arena:
        assert self.source.arena is not None  # no room is made for a corpus that is only chat
        return self.source.arena


class Goal(models.Model):
    """One of a room's targets."""

    room = models.ForeignKey(Room, models.CASCADE, related_name="goals")
    position = models.PositiveIntegerField(help_text="In the room's seeded order.")
    target = models.ForeignKey(Target, models.RESTRICT, related_name="+")
    start = models.JSONField(default=list, help_text="The blocks that stand when a game begins.")
    shape = models.CharField(max_length=32, db_index=True, help_text="From `shape_of`.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["room", "position"], name="one_goal_a_position")
        ]

    def __str__(self) -> str:
        return self.target.own_name

    @property
    def backdrop(self) -> Backdrop:
        return backdrop_of(self.room.source, self.start)


class Visitor(models.Model):
    room = models.ForeignKey(Room, models.CASCADE, related_name="visitors")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    number = models.PositiveIntegerField(help_text="Makes their pseudonym.")
    arrived = models.DateTimeField(default=timezone.now)
    consented = models.DateTimeField(null=True)
    declined = models.BooleanField(default=False)
    warmed = models.BooleanField(default=False, help_text="Has done the warm-up.")
    waiting_since = models.DateTimeField(null=True)
    seen = models.DateTimeField(null=True, help_text="When they were last heard from, waiting.")
    spell = models.FloatField(default=0, help_text="The seconds waited for the next game.")
    waited = models.FloatField(default=0, help_text="The seconds waited for all games.")
    reached = models.CharField(max_length=20, blank=True, help_text="A crowd worker's outcome.")
    excluded = models.BooleanField(default=False)
    reason = models.CharField(max_length=500, blank=True, help_text="For the exclusion.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["room", "user"], name="one_visitor_a_user"),
            models.UniqueConstraint(fields=["room", "number"], name="one_visitor_a_number"),
        ]

    def __str__(self) -> str:
        return f"P{self.number}"


class Match(models.Model):
    """A game as it is played. Whatever changes it, or its seats or steps, first locks this row."""

    room = models.ForeignKey(Room, models.CASCADE, related_name="matches")
    goal = models.ForeignKey(Goal, models.CASCADE, related_name="matches")
    number = models.PositiveIntegerField(help_text="Counts the room's games, from 1.")
    began = models.DateTimeField(default=timezone.now)
    heard = models.DateTimeField(default=timezone.now, help_text="From any of its people.")
    paused = models.FloatField(default=0, help_text="The seconds for which nobody was connected.")
    length = models.PositiveIntegerField(default=0, help_text="The number of its steps.")
    blocks = models.JSONField(default=list, help_text="The world after them.")
    pose_data = models.JSONField(null=True, help_text="The Builder's latest.")
    due = models.DateTimeField(null=True, help_text="When a worker is to ask its system.")
    turn = models.CharField(max_length=32, blank=True, help_text="The token of whoever is asking.")
    outcome = models.CharField(max_length=20, blank=True, help_text="Empty while it is played.")
    ended_by = models.CharField(max_length=10, blank=True, help_text="The role that caused that.")
    failure = models.CharField(max_length=500, blank=True, help_text="Only for reviewers.")
    seconds = models.FloatField(null=True, help_text="On its clock, when it ended.")
    game = models.OneToOneField(
        Game, models.SET_NULL, null=True, related_name="+", help_text="None if nothing happened."
    )

    class Meta:
        verbose_name_plural = "matches"
        constraints = [
            models.UniqueConstraint(fields=["room", "number"], name="one_match_a_number")
        ]
        indexes = [
            models.Index(fields=["due"], condition=models.Q(outcome=""), name="matches_under_way")
        ]

    def __str__(self) -> str:
        return f"{self.room}, game {self.number}"

    @property
    def world(self) -> World:
        return _world(self.blocks)

    @property
    def pose(self) -> Pose | None:
        return cast(Pose | None, msgspec.convert(self.pose_data, Pose | None))

    @property
    def clock(self) -> float:
        """The seconds that have been played. It stands still while nobody is connected."""
        if self.seconds is not None:
            return self.seconds
        until = min(timezone.now(), self.heard + BREAK)
        return max(0.0, (until - self.began).total_seconds() - self.paused)

    def events(self) -> list[Event]:
        return [step.event for step in self.steps.order_by("number")]


class Seat(models.Model):
    """A role in a match, and the person or the system in it."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="seats")
    role = models.CharField(max_length=10)
    visitor = models.ForeignKey(Visitor, models.CASCADE, null=True, related_name="seats")
    system = models.CharField(max_length=100, blank=True)
    unblinded = models.BooleanField(default=False, help_text="A reviewer or a manager.")
    seen = models.DateTimeField(default=timezone.now)
    since = models.DateTimeField(default=timezone.now, help_text="Connected without a break.")
    answers = models.JSONField(null=True, help_text="To the questions. Empty if they skipped them.")
    thinking = models.JSONField(default=list, help_text="A system's seconds for each reply.")
    late = models.PositiveIntegerField(default=0, help_text="Replies that missed the room's pace.")
    impossible = models.PositiveIntegerField(default=0, help_text="A system's refused moves.")
    usage = models.JSONField(default=dict, help_text="A chat model's tokens.")
    provenance = models.JSONField(default=dict, help_text="A system's weights or settings.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "role"], name="one_seat_a_role")]

    def __str__(self) -> str:
        return self.system or str(self.visitor)

    @property
    def part(self) -> Player:
        return cast(Player, self.role)


class Step(models.Model):
    """A message or a move. Steps are only ever added."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="steps")
    number = models.PositiveIntegerField(help_text="From 0, in the order in which they were taken.")
    role = models.CharField(max_length=10)
    key = models.CharField(max_length=64, help_text="The writer's idempotency key.")
    data = models.TextField(help_text="The event as JSON.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["match", "number"], name="one_step_a_number"),
            models.UniqueConstraint(fields=["match", "role", "key"], name="one_step_a_key"),
        ]

    def __str__(self) -> str:
        return f"{self.match}, step {self.number}"

    @property
    def event(self) -> Event:
        return msgspec.json.decode(self.data, type=Event)
