import msgspec
from django.db import models

from annotator.accounts.models import Project, User
from annotator.corpus.models import Game
from annotator.sdrt.graph import Graph


class UploadedParser(models.Model):
    """A parser that ran elsewhere, known by its predictions alone."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    name = models.CharField(max_length=60)
    trained_on = models.JSONField(
        default=list, help_text="The sets of graphs that it learned from, as its owner says."
    )
    digest = models.CharField(max_length=64, help_text="Recognises the same upload again.")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_uploaded_parser_a_name")
        ]

    def __str__(self) -> str:
        return self.name


class Prediction(models.Model):
    """A graph as uploaded: not anchored, perhaps with cycles or types that the project lacks."""

    parser = models.ForeignKey(UploadedParser, models.CASCADE, related_name="predictions")
    game = models.ForeignKey(Game, models.CASCADE, related_name="predictions")
    trained_on = models.BooleanField(default=False)
    data = models.TextField(help_text="The graph as JSON.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["parser", "game"], name="one_prediction_a_game")
        ]

    def __str__(self) -> str:
        return f"{self.game}: predicted by {self.parser}"

    @property
    def graph(self) -> Graph:
        return msgspec.json.decode(self.data, type=Graph)
