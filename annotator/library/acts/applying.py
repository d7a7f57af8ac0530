"""Giving imported graphs their games' acts. It ends every import, so their order does not matter.

Only imported graphs change, by a revision with no author. Copies of them stay as they are.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.accounts.models import Project
from annotator.accounts.projects import lock_project
from annotator.corpus.models import Game, GameVersion
from annotator.discourse.graphs import append_revision
from annotator.discourse.labels_only import DIGEST
from annotator.discourse.models import Revision, StoredGraph
from annotator.formats.builder_acts import CRITERION
from annotator.formats.releases import is_released
from annotator.library.acts.matching import message_labels, with_acts
from annotator.library.acts.pairing import Pair, pairs_of
from annotator.library.models import GameActs
from annotator.progress import Progress, silent
from annotator.sdrt.graph import Graph
from annotator.sdrt.segmentation import units_from_events
from annotator.site.batches import write_in_batches

_KEY = "acts-"  # of the revisions that are made here


class _Change(NamedTuple):
    pair: Pair
    stamp: str  # of what it was computed from
    graphs: dict[int, Graph]  # what these become
    holder: Graph | None  # a graph to make, for labels alone
    spare: int | None  # such a graph, which is no longer needed


def _imported(games: Iterable[int] | QuerySet[Game]) -> QuerySet[StoredGraph]:
    graphs = StoredGraph.objects.filter(game__in=games, source=StoredGraph.Source.IMPORT)
    return graphs.order_by("pk")


def _stamps(games: QuerySet[Game]) -> dict[int, str]:
    graphs = defaultdict(list)
    for game, pk in _imported(games).values_list("game", "pk"):
        graphs[game].append(pk)
    return {pk: f"{current} {graphs[pk]}" for pk, current in games.values_list("pk", "current")}


def _is_used(graph: int) -> bool:
    """By a copy, a campaign, a comment or anything else but its own history."""
    fields = StoredGraph._meta.get_fields(include_hidden=True)
    users = (each.remote_field for each in fields if each.auto_created and not each.concrete)
    return any(
        each.model._base_manager.filter(**{each.name: graph}).exists()
        for each in users
        if each and each.model is not Revision
    )


def _has_its_own(stored: StoredGraph) -> bool:
    if all(label.criterion != CRITERION for label in stored.graph.labels):
        return False
    return not stored.revisions.filter(key__startswith=_KEY).exists()


def labels_of(pair: Pair, version: GameVersion) -> dict[int, str]:
    whole = version.source > GameVersion.Source.DIALOGUE
    return message_labels(pair.row.acts, version.events, whole=whole)


def _change(pair: Pair, stamp: str) -> _Change:
    """A release's graphs stay as they were released, and a file's own acts stay too."""
    game = Game.objects.select_related("current", "corpus").get(pk=pair.game.pk)
    events = game.version.events
    labelled = partial(with_acts, events=events, labels=labels_of(pair, game.version))
    stored = [each for each in _imported([game.pk]) if not is_released(each.label)]
    holder = next((each for each in stored if each.digest == DIGEST), None)
    takers = [each for each in stored if each is holder or not _has_its_own(each)]
    graphs = {each.pk: labelled(each.graph) for each in takers}
    fresh = labelled(Graph(units_from_events(events, game.corpus.builder)))
    made = fresh if fresh.labels and not stored else None
    spare = None
    if holder and not _is_used(holder.pk):
        graphs[holder.pk] = fresh  # the game may have a new version
        spare = holder.pk if len(stored) > 1 else None
    changed = {each.pk: graphs[each.pk] for each in takers if graphs[each.pk] != each.graph}
    return _Change(pair, stamp, changed, made, spare)


def _write(project: Project, batch: list[_Change]) -> None:
    lock_project(project)  # as an import does when a game takes a new version
    for (row, game, _), stamp, graphs, holder, spare in batch:
        alone = project.games.filter(pk=game.pk)
        if _stamps(alone).get(game.pk) != stamp:  # another import has come, and will end here too
            continue
        summary = f"Took the dialogue acts of {row.file}"[:300]
        for stored in _imported([game.pk]).filter(pk__in=graphs).select_for_update():
            if stored.graph != graphs[stored.pk]:
                key = f"{_KEY}{stored.revision}"
                append_revision(stored, graphs[stored.pk], key=key, author=None, summary=summary)
        if holder:
            made = StoredGraph(game=game, source=StoredGraph.Source.IMPORT, label=row.file)
            made.digest = DIGEST
            made.precedence = StoredGraph.Precedence.PASSED_OVER
            made.graph = holder
            made.save()
        if spare and not _is_used(spare):
            StoredGraph.objects.filter(pk=spare).delete()
        GameActs.objects.filter(pk=row.pk).update(applied=_stamps(alone)[game.pk])


def _changes(project: Project, pairs: Sequence[Pair], progress: Progress) -> Iterator[_Change]:
    stamps = _stamps(project.games.all())
    due = [pair for pair in pairs if stamps.get(pair.game.pk) not in (None, pair.row.applied)]
    for done, pair in enumerate(due):
        progress("Labelling units with their dialogue acts", done, len(due))
        yield _change(pair, stamps[pair.game.pk])


def apply_acts(project: Project, progress: Progress = silent) -> None:
    """It is safe to run twice, and by several processes at once."""
    if pairs := pairs_of(project):
        write_in_batches(_changes(project, pairs, progress), partial(_write, project))
