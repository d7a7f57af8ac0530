"""People's finished graphs, which parsers learn from and are scored against. Never the demo's."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Q

from annotator.accounts.models import Project
from annotator.discourse.models import Campaign, StoredGraph
from annotator.discourse.standing import final_graphs
from annotator.errors import UserError

APPROVED = "approved"
IMPORTED = "imported"
_HELD_OUT_NAME = r"(^|[^a-z])(dev|test)([^a-z]|$)"
_RANK = {"import": 0, "person": 1, "review": 2}  # by a graph's source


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
        return self.is_file and bool(re.search(_HELD_OUT_NAME, self.label, re.IGNORECASE))


def gold_sets(project: Project) -> dict[str, GoldSet]:
    """By key: `approved`, `imported`, `campaign:<id>` for a campaign's result, `file:<name>`."""
    linked = StoredGraph.objects.filter(game__in=project.games.real(), link_count__gt=0)
    approved = GoldSet("All approved graphs", {})
    imported = GoldSet("All imported files not named dev or test", {})
    sets = {APPROVED: approved, IMPORTED: imported}
    for campaign in Campaign.objects.filter(project=project, demo=None).order_by("pk"):
        if graphs := dict(linked.filter(pk__in=final_graphs(campaign)).values_list("pk", "game")):
            caveat = "" if campaign.rounds else ", submitted with no review"
            sets[f"campaign:{campaign.pk}"] = GoldSet(f"Campaign “{campaign}”{caveat}", graphs)
            if campaign.rounds:
                approved.graphs.update(graphs)
    files: defaultdict[str, dict[int, int]] = defaultdict(dict)
    from_files = linked.filter(source=StoredGraph.Source.IMPORT)
    for pk, game, name in from_files.values_list("pk", "game", "label"):
        files[name][pk] = game
    for name in sorted(files):
        file = sets[f"file:{name}"] = GoldSet(name, files[name], is_file=True)
        if not file.named_held_out:
            imported.graphs.update(file.graphs)
    return sets


def find_sets(project: Project, keys: Collection[str]) -> list[GoldSet]:
    sets = gold_sets(project)
    if unknown := [key for key in keys if key not in sets]:
        choices = ", ".join(list(sets)[:20])
        raise UserError(f"This project has no graphs {unknown[0]!r}. Choose from: {choices}.")
    return [each for key, each in sets.items() if key in keys]


def gold_graphs(sets: Collection[GoldSet]) -> list[StoredGraph]:
    """One graph a game, by dialogue id: an approved one before an imported one, then the latest."""
    ids = {pk for each in sets for pk in each.graphs}
    graphs = StoredGraph.objects.select_related("game__target").in_bulk(ids)
    ranked = sorted(graphs.values(), key=lambda each: (_RANK[each.source], each.pk))
    best = {each.game_id: each for each in ranked}
    return sorted(best.values(), key=lambda each: (each.game.dialogue_id, each.game_id))


def reserved_games(project: Project) -> set[int]:
    """The test split, from which nothing learns.

    Until the MDC's splits are imported, only the MSDC's file names say which games those are.
    """
    by_name = Q(
        target__split="",
        graphs__source=StoredGraph.Source.IMPORT,
        graphs__label__iregex=_HELD_OUT_NAME,
    )
    return set(project.games.filter(Q(target__split="test") | by_name).values_list("pk", flat=True))
