"""A model's shipped weights and those that a project trained, behind one type."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from annotator.accounts.models import Project
from annotator.jobs.catalogue import find_model
from parser_worker.models import TrainedWeights
from parser_worker.registry import REGISTRY, Model


@dataclass(frozen=True)
class Version:
    model: Model
    trained: TrainedWeights | None = None  # None stands for the shipped weights

    def __str__(self) -> str:
        """The label of the graphs that it makes."""
        return str(self.trained or self.model.name)

    @property
    def card(self) -> Mapping[str, Any]:
        return self.trained.card if self.trained else self.model.card

    @property
    def provenance(self) -> Literal["shipped", "retrained"]:
        return "retrained" if self.trained else "shipped"

    @property
    def exists(self) -> bool:
        return bool(self.trained) or self.model.trainer is None or self.model.shipped.exists()

    @cached_property
    def seen(self) -> frozenset[str]:
        """The ids of the dialogues that it was trained on."""
        return frozenset(self.card.get("games", ()))

    def load(self) -> Any:
        find_model(self.model.name, self.model.kind)  # which says so if it cannot run here
        return self.model.load(self.trained.read() if self.trained else None)


def version_in_use(project: Project, name: str) -> Version:
    return Version(REGISTRY[name], TrainedWeights.objects.filter(project=project, model=name, in_use=True).first())


def parser_versions(project: Project) -> list[Version]:
    """Each parser's shipped weights, if it has any, and then the project's own."""
    trained = TrainedWeights.objects.filter(project=project).order_by("pk")
    parsers = (model for model in REGISTRY.values() if model.kind == "parser")
    versions = (Version(m, each) for m in parsers for each in (None, *(w for w in trained if w.model == m.name)))
    return [version for version in versions if version.exists]


def find_version(project: Project, label: str) -> Version | None:
    """The parser that made graphs with this label. None for an uploaded one."""
    return next((version for version in parser_versions(project) if str(version) == label), None)
