"""People's finished graphs, which models learn from and are scored against. Never the demo's."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from django.db.models import Q, QuerySet

from annotator.accounts.models import Project
from annotator.corpus.models import Corpus
from annotator.discourse.models import Campaign, Repeat, StoredGraph
from annotator.discourse.standing import final_graphs, standing
from annotator.errors import UserError
from annotator.formats.game_names import MSDC_ID

APPROVED = "approved"
IMPORTED = "imported"
_HELD_OUT_NAME = re.compile(r"(^|[^a-z])(dev|test)([^a-z]|$)", re.IGNORECASE)
_RANK = {"import": 0, "person": 1, "review": 2}  # by a graph's source

Part = Literal["links", "labels"]  # what a model learns, which its graphs must hold
# A graph with no labels is stored without their key, and a text's quotes are escaped.
_HOLDING = {"links": Q(link_count__gt=0), "labels": Q(data__contains='],"labels":[')}


def is_named_held_out(file: str) -> bool:
    return bool(_HELD_OUT_NAME.search(file))


@dataclass(frozen=True)
class GoldSet:
    label: str
    graphs: dict[int, int]  # each graph's game
    is_file: bool = False

    @property
    def games(self) -> set[int]:
        return set(self.graphs.values())

    @property
    def named_held_out(self) -> bool:
        return self.is_file and is_named_held_out(self.label)


def _filed(graphs: QuerySet[StoredGraph]) -> list[tuple[int, int, str]]:
    """Each imported one with its game, once for each file that is known to have held it."""
    imported = graphs.filter(source=StoredGraph.Source.IMPORT)
    repeats = Repeat.objects.filter(graph__in=imported).values_list("graph", "graph__game", "label")
    return [*imported.values_list("pk", "game", "label"), *repeats]


def _named_games(project: Project) -> set[int]:
    """Those that a file named dev or test has a graph of."""
    filed = _filed(StoredGraph.objects.filter(game__project=project))
    return {game for _, game, file in filed if is_named_held_out(file)}


def _holding(project: Project, corpus: Corpus | None, part: Part) -> QuerySet[StoredGraph]:
    games = project.games.real().of_corpus(corpus)
    return StoredGraph.objects.filter(_HOLDING[part], game__in=games)


def _results(
    project: Project, corpus: Corpus | None = None, part: Part = "links"
) -> Iterator[tuple[Campaign, dict[int, int]]]:
    """Each campaign that has finished graphs, with each one's game."""
    for campaign in Campaign.objects.filter(project=project, demo=None).order_by("pk"):
        finished = _holding(project, corpus, part).filter(pk__in=final_graphs(campaign))
        if graphs := dict(finished.values_list("pk", "game")):
            yield campaign, graphs


def latest_approved(project: Project) -> dict[int, int]:
    """By game, the id of its latest approved graph."""
    reviewed = (graphs for campaign, graphs in _results(project) if campaign.rounds)
    return {game: pk for pk, game in sorted(pair for each in reviewed for pair in each.items())}


def gold_sets(
    project: Project, corpus: Corpus | None = None, part: Part = "links"
) -> dict[str, GoldSet]:
    """By key: `approved`, `imported`, `campaign:<id>` for a campaign's result, `file:<name>`.

    Games are held out of `imported`, not files, so no second graph carries a game across a split.
    """
    holding = _holding(project, corpus, part)
    approved = GoldSet("All approved graphs", {})
    held_out = _named_games(project)
    counting = standing(holding).filter(source=StoredGraph.Source.IMPORT).values_list("pk", "game")
    kept = {pk: game for pk, game in counting if game not in held_out}
    imported = GoldSet("All imported files not named dev or test", kept)
    sets = {APPROVED: approved, IMPORTED: imported}
    for campaign, graphs in _results(project, corpus, part):
        caveat = "" if campaign.rounds else ", submitted with no review"
        sets[f"campaign:{campaign.pk}"] = GoldSet(f"Campaign “{campaign}”{caveat}", graphs)
        if campaign.rounds:
            approved.graphs.update(graphs)
    files: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for pk, game, name in _filed(holding):
        files[name][pk] = game
    for name in sorted(files):
        sets[f"file:{name}"] = GoldSet(name, files[name], is_file=True)
    return sets


def find_sets(
    project: Project, keys: Collection[str], corpus: Corpus | None = None, part: Part = "links"
) -> list[GoldSet]:
    sets = gold_sets(project, corpus, part)
    if unknown := [key for key in keys if key not in sets]:
        choices = ", ".join(list(sets)[:20])
        owner = f"The corpus “{corpus}”" if corpus else "This project"
        raise UserError(f"{owner} has no graphs {unknown[0]!r}. Choose from: {choices}.")
    return [each for key, each in sets.items() if key in keys]


def gold_graphs(sets: Collection[GoldSet]) -> list[StoredGraph]:
    """One graph a game, by dialogue id.

    An approved one goes before an imported one, and the imported one that counts before others.
    """
    ids = {pk for each in sets for pk in each.graphs}
    graphs = StoredGraph.objects.select_related("game__target", "game__corpus").in_bulk(ids)
    ranked = sorted(
        graphs.values(), key=lambda each: (_RANK[each.source], each.precedence, each.pk)
    )
    best = {each.game_id: each for each in ranked}
    return sorted(best.values(), key=lambda each: (each.game.dialogue_id, each.game_id))


def reserved_games(project: Project) -> set[int]:
    """The test split, from which nothing learns.

    Until the MDC's splits are imported, only the MSDC's file names say which games those are.
    """
    waiting = project.games.of_split("none").exclude(target=None).values_list("pk", "dialogue_id")
    unsplit = {pk for pk, name in waiting if MSDC_ID.fullmatch(name)}
    test = set(project.games.of_split("test").values_list("pk", flat=True))
    return test | (unsplit & _named_games(project))
