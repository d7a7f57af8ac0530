"""Tells the pages which models exist, through the catalogue of `annotator.jobs`."""

from functools import partial

from annotator.accounts.models import Project
from annotator.jobs.catalogue import MODELS, ModelEntry
from parser_worker.applying.speakers import CHAT, PLUGINS
from parser_worker.library.versions import version_in_use
from parser_worker.ml.chat.endpoint import NOT_SET_UP, is_set_up
from parser_worker.ml.plugins import package_of
from parser_worker.ml.training.extra import lacking
from parser_worker.registry import REGISTRY, Model

_CHAT_SUMMARY = "Asks an OpenAI-compatible chat endpoint, with a prompt that you edit in each study."


def _lacks(name: str, project: Project) -> str:
    if version_in_use(project, name).exists:
        return ""
    return "It ships no weights. Train it on the Models page, and promote the result."


def _weights(name: str, project: Project) -> str:
    return str(version_in_use(project, name))


def catalogue_entry(model: Model) -> ModelEntry:
    task = "generate" if model.kind == "generator" else "parse"
    lacks, weights = partial(_lacks, model.name), partial(_weights, model.name)
    return ModelEntry(model.name, model.kind, task, model.card, lacking(model.packages), lacks, weights)


def fill_catalogue() -> None:
    MODELS.update({name: catalogue_entry(model) for name, model in REGISTRY.items()})
    MODELS[CHAT] = ModelEntry(CHAT, "generator", "chat", {"summary": _CHAT_SUMMARY}, "" if is_set_up() else NOT_SET_UP)
    for name, point in PLUGINS.items():
        MODELS[name] = ModelEntry(name, "generator", "generate", {"summary": f"From the package {package_of(point)}."})
