"""What a manager asks of a campaign, and the games that this comes to."""

from collections.abc import Collection
from random import Random
from typing import Annotated, Literal

from django.db.models import Exists, OuterRef, QuerySet
from msgspec import Meta, Struct

from annotator.accounts.models import Project
from annotator.corpus.models import Game
from annotator.corpus.selectors import search_games
from annotator.discourse.models import Prediction, StoredGraph, UploadedParser
from annotator.errors import UserError

MOST_ROUNDS = 5
MOST_OVERLAP = 9  # a dispute is settled with the digit of an annotator
LARGEST_SEED = 2**31 - 1
Key = Annotated[str, Meta(min_length=1, max_length=64, pattern=r"^[^\x00]*$")]
Text = Annotated[str, Meta(max_length=200, pattern=r"^[^\x00]*$")]
Count = Annotated[int, Meta(ge=1, le=10**6)]


class CampaignPlan(Struct, forbid_unknown_fields=True):
    """`dialogues` names games or dialogue ids, and then takes the place of the split and the
    filters."""

    key: Key
    name: Text
    annotators: list[Text]
    dialogues: list[Text] = []
    split: Literal["all", "train", "val", "test", "none", "demo"] = "all"
    search: Text = ""
    shortest: Count | None = None
    longest: Count | None = None
    number: Count | None = None
    overlap: Annotated[int, Meta(ge=1, le=MOST_OVERLAP)] = 1
    start: Literal["blank", "parser", "import"] = "blank"
    parser: Text = ""
    blank_share: Annotated[float, Meta(ge=0, le=1)] = 0
    rounds: Annotated[int, Meta(ge=0, le=MOST_ROUNDS)] = 1
    seed: Annotated[int, Meta(ge=0, le=LARGEST_SEED)] = 1


def _named_games(project: Project, names: Collection[str]) -> list[int]:
    by_name = project.games.order_by("name")
    games = by_name.values_list("pk", "name", "dialogue_id", "demo", named=True)
    wanted = set(names)
    chosen = [game for game in games if wanted & {game.name, game.dialogue_id}]
    found = {name for game in chosen for name in (game.name, game.dialogue_id)}
    if unknown := sorted(wanted - found):
        raise UserError(f"This project has no dialogue named {', '.join(unknown[:5])}.")
    if len({game.demo for game in chosen}) > 1:
        raise UserError("A campaign takes demo games or real ones, not both.")
    return [game.pk for game in chosen]


def has_imported_graph() -> Exists:
    return Exists(StoredGraph.objects.filter(game=OuterRef("pk"), source=StoredGraph.Source.IMPORT))


def choose_games(
    project: Project, plan: CampaignPlan, uploaded: UploadedParser | None = None
) -> list[int]:
    """In a seeded order, which depends on the games' names and not on when they were imported."""
    needed = has_imported_graph() if plan.start == "import" else None
    what = "imported graph"
    if uploaded:
        needed = Exists(Prediction.objects.filter(game=OuterRef("pk"), parser=uploaded))
        what = f"graph by {uploaded}"
    games: QuerySet[Game]
    if plan.dialogues:
        games = project.games.filter(pk__in=_named_games(project, plan.dialogues))
        if needed and (bare := games.filter(~needed).first()):
            raise UserError(f"{bare} has no {what} to start from.")
    else:
        games = search_games(
            project, q=plan.search, split=plan.split, shortest=plan.shortest, longest=plan.longest
        )
        games = games.filter(needed) if needed else games
    found = [pk for _, pk in sorted(games.values_list("name", "pk"))]
    having = f", these filters and any {what}" if needed else " and these filters"
    if not found:
        raise UserError(f"No dialogue has this split{having}.")
    if plan.number and plan.number > len(found):
        raise UserError(
            f"You asked for {plan.number:,} dialogues, and the choice holds {len(found):,}."
        )
    return Random(plan.seed).sample(found, plan.number or len(found))
