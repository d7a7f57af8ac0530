"""Generators that other packages bring, through the entry points `blocktalk.generators`."""

import logging
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points

from annotator.errors import UserError
from annotator.limits import MAX_OUTPUT
from annotator.predictors import Run
from annotator.text import output_fault
from annotator.world.game import Moment
from parser_worker.ml.entry import Model

logger = logging.getLogger(__name__)

GROUP = "blocktalk.generators"


def package_of(point: EntryPoint) -> str:
    return f"{point.dist.name} {point.dist.version}" if point.dist else point.module


class Plugin:
    """Whatever goes wrong in another package's code is reported under that package's name."""

    def __init__(self, point: EntryPoint) -> None:
        self._name = f"The generator {point.name} of {package_of(point)}"
        try:
            self._generator = point.load()()
        except Exception as error:
            raise self._failure("could not be loaded", error) from error

    def _failure(self, what: str, error: Exception) -> UserError:
        logger.error("%s %s.", self._name, what, exc_info=error)
        return UserError(f"{self._name} {what} ({type(error).__name__}: {error}).")

    def generate(self, moment: Moment) -> str:
        try:
            text = self._generator.generate(moment)
        except Exception as error:
            raise self._failure("failed", error) from error
        if not isinstance(text, str) or not text.strip():
            wanted = f"1 to {MAX_OUTPUT:,} characters of text"
            raise UserError(f"{self._name} must return {wanted}, not {text!r:.80}.")
        if fault := output_fault(text):
            raise UserError(f"{self._name} failed: its output {fault}.")
        return text


@dataclass(frozen=True, kw_only=True)
class PluginModel(Model):
    point: EntryPoint

    def _make(self, run: Run) -> Plugin:
        run.provenance["package"] = package_of(self.point)
        return Plugin(self.point)


def with_plugins(*own: Model) -> dict[str, Model]:
    """These models and the installed ones, by name.

    No plug-in is imported here, so a broken package cannot stop the site.
    """
    models = {model.name: model for model in own}
    for name, point in {point.name: point for point in entry_points(group=GROUP)}.items():
        package = package_of(point)
        if name in models:
            warning = "The generator %s of %s is left out, because that name is taken."
            logger.warning(warning, name, package)
            continue
        summary = f"From the package {package}."
        models[name] = PluginModel(name, "generator", point.value, summary=summary, point=point)
    return models
