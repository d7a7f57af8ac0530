"""Suggesting labels for a project's games."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from msgspec.structs import replace

from annotator.accounts.models import Project
from annotator.accounts.projects import lock_project
from annotator.corpus.models import Game
from annotator.discourse.familiarity import saw
from annotator.discourse.graphs import add_model_graph
from annotator.discourse.models import StoredGraph
from annotator.predictors import MODELS, Tagger, Version
from annotator.rubrics.rubric import Criterion
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.casting import cast_of, in_roles
from annotator.sdrt.graph import Graph, Unit


@dataclass(frozen=True)
class TaggerChoice:
    name: str
    version: Version

    def __str__(self) -> str:
        return str(self.version)

    @property
    def criteria(self) -> Sequence[Criterion]:
        tagger: Tagger = self.version.load()
        return tagger.criteria


def tagger_choices(project: Project) -> list[TaggerChoice]:
    """Those that are ready, each with the weights that the project uses."""
    names = (model.name for model in MODELS.of_kind("tagger"))
    choices = (TaggerChoice(name, MODELS.in_use(project.pk, name)) for name in names)
    return [choice for choice in choices if not choice.version.problem]


class Tagging:
    """A tagger, loaded."""

    def __init__(self, project: Project, name: str) -> None:
        self._project = project
        self._version = MODELS.in_use(project.pk, MODELS.find(name, "tagger").name)
        self._tagger: Tagger = self._version.load()

    def graph(self, game: Game, units: Sequence[Unit]) -> StoredGraph:
        """The units with their suggested labels, and no links. A second call adds nothing."""
        name = str(self._version)
        anchored_to = game.current_id
        found = self._tagger.label(in_roles(units, cast_of(game.version.events)))
        graph = Graph(tuple(units), labels=tuple(replace(each, model=name) for each in found))
        with transaction.atomic():
            lock_project(self._project)
            now = Game.objects.get(pk=game.pk)  # an import may have brought a new version meanwhile
            graph = graph if anchored_to == now.current_id else anchor(graph, now.version.events)
            return add_model_graph(now, graph, name, trained_on=saw(self._version, game))
