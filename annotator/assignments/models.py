from typing import ClassVar, Self, TypeVar

from django.db import models
from django.utils import timezone

from annotator.accounts.models import Project, User
from annotator.corpus.models import Demo, Game

WHOLE_GAME = 2**31 - 1  # the `moment` of an item that shows every event

_P = TypeVar("_P", bound="Pool")


class PoolManager(models.Manager[_P]):
    """Only `_base_manager` finds a hidden pool."""

    def get_queryset(self) -> models.QuerySet[_P]:
        return super().get_queryset().filter(hidden=False)


class Pool(models.Model):
    """A body of work that people share. Studies, campaigns and rooms are kinds of pool."""

    class Kind(models.TextChoices):
        """Each kind has a page of its own name for managers, and a `-work` page for the rest."""

        STUDY = "study"
        CAMPAIGN = "campaign"
        ROOM = "room"

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="pools")
    demo = models.ForeignKey(Demo, models.CASCADE, null=True, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=200)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    overlap = models.PositiveSmallIntegerField(help_text="How many people do each item.")
    seed = models.PositiveIntegerField()
    everyone = models.BooleanField(
        default=True, help_text="Whether any member may claim items, or only `people`."
    )
    people = models.ManyToManyField(User, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    hidden = models.BooleanField(
        default=False, db_default=False, help_text="It is still being made, or being deleted."
    )

    objects: ClassVar[PoolManager[Self]] = PoolManager()

    # Only on pools that came through `pools.with_progress`.
    size: int
    finished: int
    # Likewise, through `pools.with_own_work`.
    mine_done: int
    mine_open: int

    def __str__(self) -> str:
        return self.name


class Item(models.Model):
    """One piece of work: a game, up to a moment."""

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="items")
    position = models.PositiveIntegerField(help_text="Items are handed out in this order.")
    game = models.ForeignKey(Game, models.RESTRICT, related_name="items")
    moment = models.PositiveIntegerField(
        default=WHOLE_GAME, help_text="The index of the first event that is hidden."
    )
    taken = models.PositiveSmallIntegerField(default=0, help_text="How many of its slots are held.")
    full = models.BooleanField(
        default=False, help_text="Whether all are, so that an index can leave the item out."
    )
    offered = models.BooleanField(
        default=True,
        db_default=True,
        help_text="If not, it is nobody's work and counts in no progress. It is then also full.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["pool", "position"], name="one_item_a_position")
        ]
        indexes = [
            models.Index(
                fields=["pool", "position"], condition=models.Q(full=False), name="items_with_room"
            ),
            models.Index(fields=["game", "moment"], name="items_by_moment"),
        ]

    def __str__(self) -> str:
        return f"{self.pool}, item {self.position + 1}"


class Assignment(models.Model):
    """An item in one person's hands. It is never deleted, because it records what they have seen.

    An item has as many slots as its pool's overlap. The two constraints mean that no race can
    give it to more people than that, or to one person twice.
    """

    class State(models.TextChoices):
        OPEN = "open"
        DONE = "done"
        SKIPPED = "skipped"
        EXPIRED = "expired"

    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments")
    user = models.ForeignKey(User, models.PROTECT, related_name="assignments")
    slot = models.PositiveSmallIntegerField(
        null=True, help_text="Empty once the item has been handed back."
    )
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField(
        null=True, help_text="When an open claim may go to someone else."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "user"], name="an_item_once_a_person"),
            models.UniqueConstraint(fields=["item", "slot"], name="one_person_a_slot"),
        ]
        indexes = [
            models.Index(fields=["state", "expires"]),
            models.Index(fields=["user", "state"]),
        ]

    def __str__(self) -> str:
        return f"{self.item} for {self.user}"
