"""The generators and Builders that other packages bring, through their entry points."""

import logging
import operator
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points

from annotator.errors import UserError
from annotator.limits import MAX_OUTPUT
from annotator.predictors import Kind, Run
from annotator.text import output_fault
from annotator.world.acting import Act
from annotator.world.game import ARCHITECT, BUILDER, Event, Message, Moment, Pick, Place
from annotator.world.needs import MDC_NEEDS, Needs
from evaluation.protocol.acts import read_act, spell_act
from parser_worker.ml.entry import BUILDER_NEEDS, Model

logger = logging.getLogger(__name__)

GROUP = "blocktalk.generators"
BUILDERS_GROUP = "blocktalk.builders"
NEEDS_GROUP = "blocktalk.needs"  # a `Needs`, under its model's name
_GROUPS: dict[Kind, str] = {"generator": GROUP, "builder": BUILDERS_GROUP}
_UNDECLARED: dict[Kind, Needs] = {
    "generator": replace(MDC_NEEDS, empty_start=True),  # all that release 0.1.0 had
    "builder": replace(BUILDER_NEEDS, empty_start=True),
}
_SPEAKERS = {"architect": ARCHITECT, "builder": BUILDER}


def package_of(point: EntryPoint) -> str:
    return f"{point.dist.name} {point.dist.version}" if point.dist else point.module


def _named_by_role(event: Event) -> Event:
    if isinstance(event, Message) and event.role in _SPEAKERS:
        return Message(_SPEAKERS[event.role], event.text, time=event.time, pose=event.pose)
    return event


def _plain_move(move: Place | Pick) -> Place | Pick:
    """Models often give NumPy's integers, or a list for a cell."""
    if not isinstance(move, Place | Pick):
        raise TypeError(f"{move!r:.80} is neither a Place nor a Pick")
    x, y, z = map(operator.index, move.cell)
    return type(move)(move.colour, (x, y, z))


class Plugin:
    """Whatever goes wrong in another package's code is reported under that package's name."""

    def __init__(self, point: EntryPoint, *, knows_roles: bool = False) -> None:
        self._knows_roles = knows_roles
        noun = "Builder" if point.group == BUILDERS_GROUP else "generator"
        self._name = f"The {noun} {point.name} of {package_of(point)}"
        try:
            self._model = point.load()()
        except Exception as error:
            raise self._failure("could not be loaded", error) from error

    def _failure(self, what: str, error: Exception) -> UserError:
        logger.error("%s %s.", self._name, what, exc_info=error)
        return UserError(f"{self._name} {what} ({type(error).__name__}: {error}).")

    def _ask(self, method: str, moment: Moment) -> object:
        if not self._knows_roles:
            moment = replace(moment, events=list(map(_named_by_role, moment.events)))
        try:
            return getattr(self._model, method)(moment)
        except Exception as error:
            raise self._failure("failed", error) from error

    def act(self, moment: Moment) -> Act:
        given = self._ask("act", moment)
        if not isinstance(given, Act) or not isinstance(given.text, str):
            raise UserError(f"{self._name} must return an Act, not {given!r:.80}.")
        try:
            act = Act(tuple(map(_plain_move, given.moves)), given.text.strip())
            stored = spell_act(act)
        except (AttributeError, TypeError, ValueError) as error:
            raise self._failure("returned a move that is not one", error) from error
        if fault := output_fault(stored):
            raise UserError(f"{self._name} failed: its output {fault}.")
        if read_act(stored) != act:
            raise UserError(f"{self._name} returned moves that no world has: {stored:.80}.")
        return act

    def generate(self, moment: Moment) -> str:
        text = self._ask("generate", moment)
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
            return _UNDECLARED[self.kind]
        place = f"Its entry point in {NEEDS_GROUP}"
        try:
            needs = self.declaration.load()
        except Exception as error:
            logger.exception("The needs of the model %s could not be loaded.", self.name)
            return f"{place} could not be loaded ({type(error).__name__}: {error})."
        return needs if isinstance(needs, Needs) else f"{place} must name a Needs."

    @property
    def needs(self) -> Needs:
        return _UNDECLARED[self.kind] if isinstance(self._declared, str) else self._declared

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
    points = {
        (kind, point.name): point
        for kind, group in _GROUPS.items()
        for point in entry_points(group=group)
    }
    for (kind, name), point in points.items():
        package = package_of(point)
        if name in models:
            warning = "The %s %s of %s is left out, because that name is taken."
            logger.warning(warning, kind, name, package)
            continue
        summary = f"From the package {package}."
        models[name] = PluginModel(
            name,
            kind,
            point.value,
            summary=summary,
            point=point,
            declaration=declarations.get(name),
        )
    return models
