"""The parsers that a project can pre-fill from: the models, and its uploaded predictions."""

from typing import NamedTuple

from annotator.accounts.models import Project
from annotator.discourse.models import UploadedParser
from annotator.errors import UserError
from annotator.predictors import MODELS


class ParserChoice(NamedTuple):
    name: str
    problem: str = ""  # why it cannot be used now
    uploaded: UploadedParser | None = None
    weights: str = ""  # the label that its graphs would get

    def __str__(self) -> str:
        label = self.weights or self.name
        if self.uploaded:
            return f"{label} (uploaded)"
        return f"{label} (not ready)" if self.problem else label


def parser_choices(project: Project) -> list[ParserChoice]:
    choices = []
    for model in MODELS.of_kind("parser"):
        version = MODELS.in_use(project.pk, model.name)
        choices.append(ParserChoice(model.name, version.problem, weights=str(version)))
    uploaded = UploadedParser.objects.filter(project=project).order_by("pk")
    return choices + [ParserChoice(each.name, uploaded=each) for each in uploaded]


def find_parser(project: Project, name: str) -> ParserChoice:
    choices = {choice.name: choice for choice in parser_choices(project)}
    if name not in choices:
        raise UserError(f"There is no parser {name!r}. Choose from: {', '.join(choices)}.")
    if problem := choices[name].problem:
        raise UserError(f"{name} cannot be used yet. {problem}")
    return choices[name]
