"""Generators that other packages bring, through the entry points `blocktalk.generators`."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points

from annotator.errors import UserError
from annotator.limits import MAX_OUTPUT
from annotator.predictors import Run
from annotator.text import output_fault
from annotator.world.game import ARCHITECT, BUILDER, Event, Message, Moment
from annotator.world.needs import MDC_NEEDS, Needs
from parser_worker.ml.entry import Model

logger = logging.getLogger(__name__)

GROUP = "blocktalk.generators"
NEEDS_GROUP = "blocktalk.needs"  # a `Needs`, under its generator's name
_UNDECLARED = replace(MDC_NEEDS, empty_start=True)  # all that release 0.1.0 had
_SPEAKERS = {"architect": ARCHITECT, "builder": BUILDER}


def package_of(point: EntryPoint) -> str:
    return f"{point.dist.name} {point.dist.version}" if point.dist else point.module


def _named_by_role(event: Event) -> Event:
    if isinstance(event, Message) and event.role in _SPEAKERS:
        return Message(_SPEAKERS[event.role], event.text, time=event.time, pose=event.pose)
    return event


class Plugin:
    """Whatever goes wrong in another package's code is reported under that package's name."""

    def __init__(self, point: EntryPoint, *, knows_roles: bool = False) -> None:
        self._knows_roles = knows_roles
        self._name = f"The generator {point.name} of {package_of(point)}"
        try:
            self._generator = point.load()()
        except Exception as error:
            raise self._failure("could not be loaded", error) from error

    def _failure(self, what: str, error: Exception) -> UserError:
        logger.error("%s %s.", self._name, what, exc_info=error)
        return UserError(f"{self._name} {what} ({type(error).__name__}: {error}).")

    def generate(self, moment: Moment) -> str:
        if not self._knows_roles:
            moment = replace(moment, events=list(map(_named_by_role, moment.events)))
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
    declaration: EntryPoint | None = None

    @cached_property
    def _declared(self) -> Needs | str:
        """Or why it cannot be read."""
        if self.declaration is None:
            return _UNDECLARED
        place = f"Its entry point in {NEEDS_GROUP}"
        try:
            needs = self.declaration.load()
        except Exception as error:
            logger.exception("The needs of the generator %s could not be loaded.", self.name)
            return f"{place} could not be loaded ({type(error).__name__}: {error})."
        return needs if isinstance(needs, Needs) else f"{place} must name a Needs."

    @property
    def needs(self) -> Needs:
        return _UNDECLARED if isinstance(self._declared, str) else self._declared

    @property
    def unavailable(self) -> str:
        return self._declared if isinstance(self._declared, str) else ""

    def _make(self, run: Run) -> Plugin:
        run.provenance["package"] = package_of(self.point)
        return Plugin(self.point, knows_roles=self.declaration is not None)


def with_plugins(*own: Model) -> dict[str, Model]:
    """These models and the installed ones, by name.

    No plug-in is imported here, so a broken package cannot stop the site.
    """
    models = {model.name: model for model in own}
    declarations = {point.name: point for point in entry_points(group=NEEDS_GROUP)}
    for name, point in {point.name: point for point in entry_points(group=GROUP)}.items():
        package = package_of(point)
        if name in models:
            warning = "The generator %s of %s is left out, because that name is taken."
            logger.warning(warning, name, package)
            continue
        summary = f"From the package {package}."
        models[name] = PluginModel(
            name,
            "generator",
            point.value,
            summary=summary,
            point=point,
            declaration=declarations.get(name),
        )
    return models
