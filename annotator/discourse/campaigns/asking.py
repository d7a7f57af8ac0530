"""Settling what a new campaign asks, and saying what one does."""

from collections.abc import Sequence
from typing import get_args

from annotator.accounts.models import Project
from annotator.corpus.models import Corpus, Game
from annotator.discourse.campaigns.passes import second_scheme, with_dependents
from annotator.discourse.campaigns.plans import CampaignPlan
from annotator.discourse.campaigns.starts import takes_imported_labels
from annotator.discourse.models import Campaign
from annotator.discourse.parsing import relation_types
from annotator.discourse.reading import chunks
from annotator.discourse.tagging import tagger_choices
from annotator.errors import UserError
from annotator.rubrics.scheme import Scheme
from annotator.wording import counted, listed
from annotator.world.game import Message
from annotator.world.roles import MDC_ROLES, Role, Roles

_LOOKED_AT = 20  # games, among which someone must have the role that is asked about


def _check_start(plan: CampaignPlan, scheme: Scheme) -> None:
    if plan.start == "parser" and not scheme.links:
        raise UserError("A campaign without links cannot start from a parser’s suggestions.")
    if plan.start == "parser" and scheme.focus:
        raise UserError(
            "A campaign that is limited cannot start from a parser’s suggestions, "
            "since nobody could correct the locked ones."
        )
    if (plan.tagger or scheme.imported_labels) and not scheme.asked:
        raise UserError("This campaign asks for no labels, so it cannot start from any.")
    if plan.tagger and scheme.imported_labels:
        raise UserError("Labels start from a tagger or from the imported ones, not both.")


def _check_tagger(project: Project, name: str, scheme: Scheme) -> None:
    choices = {choice.name: choice for choice in tagger_choices(project)}
    if name not in choices:
        raise UserError(f"There is no tagger {name!r}. Choose from: {', '.join(choices)}.")
    answered = choices[name].criteria
    known = {(each.name, label) for each in answered for label in each.labels}
    if not any((each.name, label) in known for each in scheme.asked for label in each.labels):
        questions = listed(each.label for each in answered)
        raise UserError(f"{name} answers {questions}, which this campaign does not ask.")


def settled_scheme(project: Project, plan: CampaignPlan, earlier: Campaign | None) -> Scheme:
    """The scheme that is stored. `earlier` is the campaign that this one follows."""
    scheme = second_scheme(plan.scheme, earlier) if earlier else with_dependents(plan.scheme)
    try:
        scheme.check()
    except ValueError as error:
        raise UserError(f"{error}.") from None
    if scheme.focus and (unknown := set(scheme.focus.types) - relation_types(project)):
        raise UserError(f"This project has no relation type “{min(unknown)[:100]}”.")
    _check_start(plan, scheme)
    if plan.tagger:
        _check_tagger(project, plan.tagger, scheme)
    return scheme


def role_names(roles: Roles) -> dict[Role, str]:
    names = (f"the {roles.architect}", f"the {roles.builder}", "speakers with no role")
    return dict(zip(get_args(Role), names, strict=True))


def _require_worlds(games: Sequence[int]) -> None:
    for some in chunks(games):
        corpora = Game.objects.filter(pk__in=some).values("corpus")
        for corpus in Corpus.objects.filter(pk__in=corpora):
            if corpus.arena is None:
                raise UserError(f"“{corpus}” has no world, so its words cannot point at blocks.")


def _points(scheme: Scheme) -> bool:
    return any(criterion.name in scheme.pointing for criterion in scheme.asked)


def check_games(scheme: Scheme, games: Sequence[int]) -> None:
    """That these dialogues can answer what is asked."""
    if _points(scheme):
        _require_worlds(games)
    if scheme.asked and scheme.speaker and not scheme.actions:
        some_games = Game.objects.filter(pk__in=games[:_LOOKED_AT]).select_related("current")
        events = (event for game in some_games for event in game.version.events)
        if not any(isinstance(each, Message) and each.part == scheme.speaker for each in events):
            whose = role_names(some_games[0].backdrop.roles)[scheme.speaker]
            raise UserError(
                f"These dialogues seem to hold no words of {whose}. Ask about all speakers instead."
            )


def _whose(campaign: Campaign, scheme: Scheme) -> str:
    units = "each unit of speech"
    if scheme.speaker:
        entry = campaign.entries.select_related("game__corpus").first()
        roles = entry.game.backdrop.roles if entry else MDC_ROLES
        units += f" by {role_names(roles)[scheme.speaker]}"
    return f"{units} and each unit of moves" if scheme.actions else units


def _labels_start(campaign: Campaign, scheme: Scheme) -> str:
    if campaign.tagger:
        return f"Labels start from the suggestions of the tagger “{campaign.tagger}”."
    if takes_imported_labels(scheme, campaign.start, campaign.tagger):
        return "Labels start from the imported ones."
    return ""


def _left_out(campaign: Campaign) -> str:
    if not campaign.follows:
        return ""
    absent = campaign.follows.entries.exclude(game__in=campaign.items.values("game")).count()
    if not absent:
        return ""
    return (
        f"It leaves out {counted(absent, 'dialogue')} of “{campaign.follows}”, "
        "not approved when this pass was made, or not chosen for it."
    )


def what_it_asks(campaign: Campaign) -> list[str]:
    """In sentences. There are none for a first pass over links alone."""
    scheme = campaign.scheme
    if scheme == Scheme() and not campaign.follows:
        return []
    asked = []
    if scheme.asks_links:
        types = f" of the type {listed(scheme.focus.types, 20)}" if scheme.focus else ""
        asked.append(f"links{types}")
    if scheme.asked:
        questions = listed((each.label for each in scheme.asked), 20)
        asked.append(f"{questions} on {_whose(campaign, scheme)}")
    said = [
        f"It asks for {', and for '.join(asked)}.",
        "Marked words can point at blocks." if _points(scheme) else "",
        "All else in each graph is visible and locked." if scheme.focus else "",
        _labels_start(campaign, scheme),
        _left_out(campaign),
    ]
    return list(filter(None, said))
