from typing import ClassVar, Self

import msgspec
from django.db import models

from annotator.accounts.models import Project, User
from annotator.assignments.models import Assignment
from annotator.corpus.models import Game, Importable, PublishedManager
from annotator.sdrt.graph import Graph, Link
from annotator.sdrt.patches import Patch
from annotator.sdrt.relations import Relation, default_relations


class RelationSet(models.Model):
    """A project's relation types. Until it has a row, it has the MSDC's."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    data = models.JSONField()

    def __str__(self) -> str:
        return f"Relations of {self.project}"

    @classmethod
    def of(cls, project: Project) -> tuple[Relation, ...]:
        row = cls.objects.filter(project=project).first()
        return msgspec.convert(row.data, tuple[Relation, ...]) if row else default_relations()


class StoredGraph(Importable):
    """A graph as it stands, anchored to its game's current version. Its revisions hold its past."""

    class Source(models.TextChoices):
        IMPORT = "import"
        MODEL = "model"
        PERSON = "person"
        REVIEW = "review"

    class Precedence(models.IntegerChoices):
        """Of a game's imported graphs, the latest of those with the highest one counts."""

        PASSED_OVER = -1  # by its import, for an earlier graph
        USUAL = 0
        CHOSEN = 1  # by a manager

    game = models.ForeignKey(Game, models.CASCADE, related_name="graphs")
    source = models.CharField(max_length=10, choices=Source)
    label = models.CharField(
        max_length=255, blank=True, help_text="The file or the model that it came from."
    )
    digest = models.CharField(
        max_length=64, blank=True, help_text="Keeps imports and jobs from adding it twice."
    )
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="graphs")
    based_on = models.ForeignKey("self", models.RESTRICT, null=True, related_name="copies")
    assignment = models.OneToOneField(Assignment, models.RESTRICT, null=True, related_name="graph")
    trained_on = models.BooleanField(
        default=False, help_text="The model that made it was trained on this dialogue."
    )
    precedence = models.SmallIntegerField(choices=Precedence, default=Precedence.USUAL)
    revision = models.PositiveIntegerField(default=0)
    unit_count = models.PositiveIntegerField()
    link_count = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)
    updated = models.DateTimeField(auto_now=True)
    data = models.TextField(help_text="The graph as JSON.")

    objects: ClassVar[PublishedManager[Self]] = PublishedManager()

    class Meta:
        verbose_name = "graph"
        indexes = [models.Index(fields=["game", "source", "precedence"], name="graphs_in_order")]
        constraints = [
            models.UniqueConstraint(
                fields=["game", "source", "digest"],
                # Two imports may hold one graph, but only one of them is ever published.
                condition=~models.Q(digest="") & models.Q(brought_by=None),
                name="one_graph_a_digest",
            )
        ]

    def __str__(self) -> str:
        return f"{self.game}: {self.title}"

    @property
    def title(self) -> str:
        words = {
            "import": "Imported from",
            "model": "Parsed by",
            "person": "Annotated by",
            "review": "Reviewed by",
        }
        verb = "Labelled by" if self.is_taggers else words[self.source]
        return f"{verb} {self.owner or self.label}"

    @property
    def is_taggers(self) -> bool:
        """A model's graph holds either links or labels."""
        return self.source == self.Source.MODEL and not self.link_count and bool(self.graph.labels)

    @property
    def graph(self) -> Graph:
        return msgspec.json.decode(self.data, type=Graph)

    @graph.setter
    def graph(self, graph: Graph) -> None:
        self.data = msgspec.json.encode(graph).decode()
        self.unit_count = len(graph.units)
        self.link_count = len(graph.links)


class Repeat(Importable):
    """A file named dev or test that held an imported graph again. The graph is stored only once."""

    graph = models.ForeignKey(StoredGraph, models.CASCADE, related_name="+")
    label = models.CharField(max_length=255, help_text="The file.")

    objects: ClassVar[PublishedManager[Self]] = PublishedManager()

    def __str__(self) -> str:
        return f"{self.graph}, again in {self.label}"


class Alternatives(models.Model):
    """The links that a parser found likeliest for each unit of its graph, chosen or not."""

    graph = models.OneToOneField(StoredGraph, models.CASCADE, related_name="+")
    data = models.TextField(help_text="The links as JSON.")

    def __str__(self) -> str:
        return f"Alternatives to {self.graph}"

    @property
    def links(self) -> list[Link]:
        return msgspec.json.decode(self.data, type=list[Link])


class Revision(models.Model):
    """One change to a graph. Revisions are only ever added."""

    graph = models.ForeignKey(StoredGraph, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField(help_text="It turns revision n - 1 into revision n.")
    key = models.CharField(max_length=64, help_text="The writer's idempotency key.")
    author = models.ForeignKey(
        User,
        models.PROTECT,
        null=True,
        related_name="+",
        help_text="Empty for re-anchoring and for a parser’s updates.",
    )
    summary = models.CharField(max_length=300)
    seconds = models.FloatField(default=0, help_text="Active editing time since the last revision.")
    created = models.DateTimeField(auto_now_add=True)
    data = models.TextField(help_text="The patch as JSON.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["graph", "number"], name="one_revision_a_number"),
            models.UniqueConstraint(fields=["graph", "key"], name="one_revision_a_key"),
        ]

    def __str__(self) -> str:
        return f"Revision {self.number}: {self.summary}"

    @property
    def patch(self) -> Patch:
        return msgspec.json.decode(self.data, type=Patch)
