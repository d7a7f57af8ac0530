"""A model's shipped weights and those that a project trained, behind one type."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from annotator.accounts.models import Project
from annotator.predictors import MODELS, Run
from parser_worker.ml.entry import Model
from parser_worker.models import TrainedWeights
from parser_worker.registry import REGISTRY

_NO_WEIGHTS = "It ships no weights. Train it on the Models page, and promote the result."


@dataclass(frozen=True)
class Version:
    model: Model
    trained: TrainedWeights | None = None  # None stands for the shipped weights

    def __str__(self) -> str:
        return str(self.trained or self.model.name)

    @property
    def card(self) -> Mapping[str, Any]:
        return self.trained.card if self.trained else self.model.card

    @property
    def provenance(self) -> Literal["shipped", "retrained"]:
        return "retrained" if self.trained else "shipped"

    @property
    def exists(self) -> bool:
        return bool(self.trained) or self.model.trainer is None or self.model.ships

    @property
    def problem(self) -> str:
        return self.model.unavailable or ("" if self.exists else _NO_WEIGHTS)

    @cached_property
    def seen(self) -> frozenset[str]:
        return frozenset(self.card.get("games", ()))

    def load(self, run: Run | None = None) -> Any:
        MODELS.find(self.model.name, self.model.kind)  # which says so if it cannot run here
        if run:
            run.provenance["model"] = str(self)
        return self.model.load(self.trained.read() if self.trained else None, run)


def version_in_use(project: Project | int, name: str) -> Version:
    in_use = TrainedWeights.objects.filter(project=project, model=name, in_use=True)
    return Version(REGISTRY[name], in_use.first())


def parser_versions(project: Project | int) -> list[Version]:
    """Each parser's shipped weights, if it has any, and then the project's own."""
    trained = TrainedWeights.objects.filter(project=project).order_by("pk")
    versions = []
    for model in REGISTRY.values():
        if model.kind == "parser":
            versions.append(Version(model))
            versions += [Version(model, each) for each in trained if each.model == model.name]
    return [version for version in versions if version.exists]


def find_version(project: Project | int, label: str) -> Version | None:
    """The parser that made graphs with this label. None for an uploaded one."""
    return next((each for each in parser_versions(project) if str(each) == label), None)
