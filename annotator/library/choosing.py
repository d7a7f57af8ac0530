"""The manager's choice of which imported graph counts, for games that have several."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Annotated, Literal

from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from msgspec import Meta, Struct

from annotator.accounts.audit import record
from annotator.accounts.deeds import quoted
from annotator.accounts.models import Membership, Project
from annotator.accounts.projects import lock_project
from annotator.corpus.models import Game
from annotator.discourse.models import Repeat, StoredGraph
from annotator.discourse.standing import counting_import, imported_in_order, labelled
from annotator.errors import UserError
from annotator.site.api import LARGEST_PAGE
from annotator.site.batches import write_in_batches
from annotator.wording import counted

Precedence = StoredGraph.Precedence
_Id = Annotated[int, Meta(ge=1, le=2**63 - 1)]


class GraphChoice(Struct, forbid_unknown_fields=True):
    """One of: the graphs themselves, a file, or each game's first or last import.

    The last two apply to every game that has several imported graphs.
    """

    graphs: Annotated[list[_Id], Meta(max_length=LARGEST_PAGE)] = []
    file: str = ""
    imported: Literal["", "first", "last"] = ""


class ChoiceMade(Struct):
    games: int
    changed: int  # of them, those in which another graph counted before


class ImportedGraph(Struct):
    id: int
    file: str
    units: int
    links: int
    counts: bool
    chosen: bool  # by a manager, so no import displaces it


class GameGraphs(Struct):
    game: int
    name: str
    graphs: list[ImportedGraph]  # in the order in which they were imported


def _imported(project: Project) -> QuerySet[StoredGraph]:
    return StoredGraph.objects.filter(game__project=project, source=StoredGraph.Source.IMPORT)


def games_with_several(project: Project) -> QuerySet[Game]:
    numbers = _imported(project).values("game").annotate(number=Count("pk"))
    return project.games.filter(pk__in=numbers.filter(number__gt=1).values("game")).order_by("name")


def _rivals(project: Project) -> QuerySet[StoredGraph]:
    return _imported(project).filter(game__in=games_with_several(project))


def graphs_of_games(games: Iterable[Game]) -> list[GameGraphs]:
    listed = {game.pk: GameGraphs(game.pk, game.name, []) for game in games}
    for row in imported_in_order(StoredGraph.objects.filter(game__in=listed)).defer("data"):
        graphs = listed[row.game_id].graphs
        chosen = row.precedence == Precedence.CHOSEN
        sizes = (row.unit_count, row.link_count)
        graphs.append(ImportedGraph(row.pk, row.label, *sizes, counts=not graphs, chosen=chosen))
    for each in listed.values():
        each.graphs.sort(key=lambda graph: graph.id)
    return list(listed.values())


def shared_files(project: Project) -> dict[str, int]:
    """The files that have a graph of two or more such games, with the number of those."""
    rivals = _rivals(project)
    repeats = Repeat.objects.filter(graph__in=rivals).values_list("label", "graph__game")
    games = Counter(file for file, _ in {*rivals.values_list("label", "game"), *repeats})
    return {file: games[file] for file in sorted(games) if games[file] > 1}


def _named(project: Project, ids: list[int]) -> dict[int, int]:
    games = dict(_imported(project).filter(pk__in=ids).values_list("pk", "game"))
    if unknown := set(ids) - games.keys():
        raise UserError(f"This project has no imported graph {min(unknown)}.")
    by_game = defaultdict(list)
    for pk, game in sorted(games.items()):
        by_game[game].append(pk)
    if twins := next((each for each in by_game.values() if len(each) > 1), None):
        raise UserError(f"Graphs {twins[0]} and {twins[1]} are of one game, and only one counts.")
    return {game: pk for pk, game in games.items()}


def _resolve(project: Project, choice: GraphChoice) -> tuple[dict[int, int], str]:
    """The graph of each game, and what the audit log calls them."""
    if sum(map(bool, (choice.graphs, choice.file, choice.imported))) != 1:
        raise UserError("Choose either graphs, or a file, or the first or last import.")
    if choice.graphs:
        named = _named(project, choice.graphs)
        return named, "graph " + ", ".join(map(str, sorted(named.values())[:10]))
    if choice.file:
        graphs = imported_in_order(_rivals(project).filter(labelled([choice.file]))).reverse()
        words = f"the graph from {quoted(choice.file)}"
    else:
        graphs = _rivals(project).order_by("-pk" if choice.imported == "first" else "pk")
        words = f"the graph that was imported {choice.imported}"
    if not (found := dict(graphs.values_list("game", "pk"))):
        raise UserError(f"No game with several imported graphs has {words}.")
    return found, words


def _mark(project: Project, batch: list[tuple[int, int]]) -> None:
    lock_project(project)  # or two managers could each leave a chosen graph in one game
    games, graphs = zip(*batch, strict=True)
    earlier = StoredGraph.objects.filter(game__in=games, precedence=Precedence.CHOSEN)
    now = timezone.now()  # stored results go by it
    earlier.exclude(pk__in=graphs).update(precedence=Precedence.USUAL, updated=now)
    fresh = StoredGraph.objects.filter(pk__in=graphs).exclude(precedence=Precedence.CHOSEN)
    fresh.update(precedence=Precedence.CHOSEN, updated=now)


def choose_graphs(*, member: Membership, choice: GraphChoice, request: HttpRequest) -> ChoiceMade:
    project = member.project
    graphs, words = _resolve(project, choice)
    games = project.games.annotate(counting=counting_import())
    if len(graphs) == 1:
        games = games.filter(pk__in=graphs)
    before = dict(games.values_list("pk", "counting"))
    where = f"the game {quoted(games.get())}" if len(graphs) == 1 else counted(len(graphs), "game")
    if len(choice.graphs) > 10:
        words += " and others"
    action = f"Chose {words} as the imported graph that counts in {where}"
    record(action, actor=member.user, project=project, request=request)
    write_in_batches(graphs.items(), partial(_mark, project))
    return ChoiceMade(len(graphs), sum(before[game] != pk for game, pk in graphs.items()))
