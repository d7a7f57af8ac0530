import msgspec
from django.db import models

from annotator.accounts.models import User
from annotator.assignments.models import Item, Pool
from annotator.discourse.models.graphs import StoredGraph
from annotator.discourse.training.plans import Training
from annotator.jobs.models import Job
from annotator.rubrics.scheme import Scheme
from annotator.sdrt.graph import Graph


class Campaign(Pool):
    """Discourse work. Its items are whole games, and each assignment has a graph of its own."""

    class Start(models.TextChoices):
        BLANK = "blank", "Blank: units with no links"
        PARSER = "parser", "A parser's suggestions"
        IMPORT = "import", "The imported graph"
        CAMPAIGN = "campaign", "Another campaign's approved graphs"

    start = models.CharField(max_length=10, choices=Start, default=Start.BLANK)
    parser = models.CharField(max_length=100, blank=True)
    blank_share = models.FloatField(
        default=0, help_text="The share of assignments that start blank all the same."
    )
    rounds = models.PositiveSmallIntegerField(
        default=1, help_text="How many times each dialogue is reviewed."
    )
    annotators = models.ManyToManyField(User, related_name="+")
    key = models.CharField(
        max_length=64, default="", help_text="The idempotency key of the request that made it."
    )
    job = models.ForeignKey(
        Job, models.SET_NULL, null=True, related_name="+", help_text="The job that opens it."
    )
    discarded = models.BooleanField(
        default=False, help_text="It is a draft that is being deleted, so it must not open."
    )
    scheme_data = models.JSONField("scheme", default=dict, db_default={})
    training_data = models.JSONField("training", default=dict, db_default={})
    tagger = models.CharField(
        max_length=100, blank=True, default="", db_default="", help_text="It pre-fills labels."
    )
    follows = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="The campaign whose approved graphs this one starts from.",
    )
    feedback = models.BooleanField(
        default=True,
        db_default=False,
        help_text="Whether annotators see a dialogue's approved graph.",
    )

    @property
    def scheme(self) -> Scheme:
        return msgspec.convert(self.scheme_data, Scheme)

    @property
    def training(self) -> Training:
        return msgspec.convert(self.training_data, Training)

    @property
    def all_entries(self) -> models.QuerySet["Entry"]:
        return Entry.objects.filter(pool=self.pk).order_by("position")

    @property
    def entries(self) -> models.QuerySet["Entry"]:
        """Its real work, without training and check dialogues."""
        return self.all_entries.filter(offered=True)


class Entry(Item):
    """A dialogue in a campaign. Only work is `offered`, so a query can tell it with no join."""

    class Purpose(models.TextChoices):
        WORK = "work"
        TRAINING = "training"
        CHECK = "check"  # a gold dialogue that looks like work

    start_graph = models.ForeignKey(StoredGraph, models.RESTRICT, null=True, related_name="+")
    label_graph = models.ForeignKey(
        StoredGraph,
        models.RESTRICT,
        null=True,
        related_name="+",
        help_text="The tagger’s or the imported graph that pre-filled its labels.",
    )
    purpose = models.CharField(
        max_length=10, choices=Purpose, default=Purpose.WORK, db_default=Purpose.WORK
    )

    class Meta:
        verbose_name_plural = "entries"


class Review(models.Model):
    """One round of review of a dialogue. The reviewer owns its graph."""

    class State(models.TextChoices):
        OPEN = "open"
        APPROVED = "approved"
        SUPERSEDED = "superseded"  # what it built on was returned, or someone else took over

    item = models.ForeignKey(Item, models.CASCADE, related_name="reviews")
    round = models.PositiveSmallIntegerField(help_text="Counted from 1.")
    graph = models.OneToOneField(StoredGraph, models.CASCADE, related_name="review")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["item", "round"],
                condition=~models.Q(state="superseded"),
                name="one_review_a_round",
            )
        ]

    def __str__(self) -> str:
        return f"{self.item}, review {self.round}"


class Handover(models.Model):
    """A graph changes hands. Handovers are only added, and each keeps the graph as it stood."""

    class Kind(models.TextChoices):
        SUBMITTED = "submitted"
        RETURNED = "returned"
        APPROVED = "approved"

    item = models.ForeignKey(Item, models.CASCADE, related_name="handovers")
    graph = models.ForeignKey(StoredGraph, models.CASCADE, related_name="handovers")
    kind = models.CharField(max_length=10, choices=Kind)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    revision = models.PositiveIntegerField()
    key = models.CharField(max_length=64, help_text="The writer's idempotency key.")
    comment = models.TextField(blank=True)
    guidelines = models.PositiveIntegerField(
        null=True, help_text="The version of the campaign's guidelines that was in force."
    )
    created = models.DateTimeField(auto_now_add=True)
    data = models.TextField(help_text="The graph as JSON.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["graph", "key"], name="one_handover_a_key")]

    def __str__(self) -> str:
        return f"{self.graph}: {self.kind} by {self.author}"

    @property
    def snapshot(self) -> Graph:
        return msgspec.json.decode(self.data, type=Graph)
