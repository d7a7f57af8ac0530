"""Keeping a model out of a study whose games it does not know, or whose role it does not play."""

from collections.abc import Iterable

from django.db.models import QuerySet

from annotator.corpus.fitting import Fit
from annotator.corpus.models import Game
from annotator.errors import UserError
from annotator.predictors import MODELS, Kind
from annotator.world.turns import Player
from evaluation.protocol.design import Design, System
from evaluation.studies.changes import Change
from evaluation.studies.models import Scenario, Study

KINDS: dict[Player, Kind] = {"architect": "generator", "builder": "builder"}


def players_of(role: Player) -> list[str]:
    """The models that fill a study with no more than their name. A chat model has its own page."""
    return [model.name for model in MODELS.of_kind(KINDS[role]) if not model.metered]


def require_player(name: str, role: Player) -> None:
    """An unknown name passes, since its package may be installed later."""
    kind = MODELS.entries[name].kind if name in MODELS.entries else None
    for other in (each for each in KINDS if each != role and KINDS[each] == kind):
        raise UserError(
            f"{name} plays the {other.title()}, and this study is of the {role.title()}’s turns. "
            f"Choose from: {', '.join(players_of(role))}."
        )


def require_role(design: Design) -> None:
    for system in design.systems:
        if system.source == "generator":
            require_player(system.name, design.role)
        elif system.chat:
            system.chat.require_role(design.role)


def _games_of(scenarios: QuerySet[Scenario]) -> QuerySet[Game]:
    return Game.objects.filter(pk__in=scenarios.values("item__game"))


def published(study: Study) -> Fit:
    return Fit(_games_of(study.scenarios.all()), study.corpora())


def unpublished(change: Change) -> Fit:
    """Of the scenarios that it has written."""
    editions = change.study.editions.filter(change=change.token, system="")
    return Fit(_games_of(Scenario._base_manager.filter(edition__in=editions)))


def generator_obstacles(fit: Fit, names: Iterable[str]) -> dict[str, str]:
    """For each of these generators that is not for all the games, the reason."""
    models = (MODELS.entries[name] for name in names if name in MODELS.entries)
    found = {model.name: fit.obstacles(model.name, model.needs) for model in models}
    return {name: reasons[0] for name, reasons in found.items() if reasons}


def require_known(fit: Fit, systems: Iterable[System]) -> None:
    names = [system.name for system in systems if system.source == "generator"]
    for reason in generator_obstacles(fit, names).values():
        advice = "Do without it, or draw the scenarios from a corpus that it knows."
        raise UserError(f"{reason} {advice}")
