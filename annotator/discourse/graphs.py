"""Storing graphs that come from imports and models, and keeping all graphs anchored."""

import hashlib
from collections.abc import Mapping, Sequence

import msgspec
from django.db import transaction
from msgspec.structs import replace

from annotator.accounts.models import User
from annotator.corpus.models import Game
from annotator.discourse.labels_only import LABELS_ONLY
from annotator.discourse.models import Alternatives, Revision, StoredGraph
from annotator.discourse.standing import imported_in_order
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.graph import Graph, Link, Unit
from annotator.sdrt.patches import diff
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER, units_from_events
from annotator.world.game import Event, Message


def digest_of(graph: Graph, model: str = "") -> str:
    """Without anchors, so a graph is recognised whichever version of its game it is tied to."""
    units = [(unit.speaker, unit.text) for unit in graph.units]
    content = [model, units, sorted(link.key for link in graph.links), graph.groups]
    if graph.labels:  # only then, since digests from before there were labels are stored
        content.append(sorted(msgspec.json.encode(label.key).decode() for label in graph.labels))
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()


def _with_speakers(graph: Graph, events: Sequence[Event]) -> Graph:
    """Units from a file that names no speakers take the game's."""

    def named(unit: Unit) -> Unit:
        if unit.speaker != UNKNOWN_SPEAKER or not unit.spans:
            return unit
        said = events[unit.spans[0].event]
        return replace(unit, speaker=said.speaker) if isinstance(said, Message) else unit

    return replace(graph, units=tuple(map(named, graph.units)))


def build_imported_graph(graph: Graph, events: Sequence[Event], file: str) -> StoredGraph:
    """Not saved, and of no game yet. `graph` is anchored to the events."""
    stored = StoredGraph(
        source=StoredGraph.Source.IMPORT, label=file[:255], digest=digest_of(graph)
    )
    stored.graph = _with_speakers(graph, events)
    return stored


def add_model_graph(
    game: Game,
    graph: Graph,
    model: str,
    *,
    alternatives: Sequence[Link] = (),
    trained_on: bool = False,
) -> StoredGraph:
    defaults = {"label": model, "graph": graph, "trained_on": trained_on}
    stored, _ = game.graphs.get_or_create(
        source=StoredGraph.Source.MODEL, digest=digest_of(graph, model), defaults=defaults
    )
    if alternatives:
        data = msgspec.json.encode(alternatives).decode()
        Alternatives.objects.get_or_create(graph=stored, defaults={"data": data})
    return stored


def parsed_origin(stored: StoredGraph) -> StoredGraph | None:
    """The parser's graph that this one is, or began as."""
    origin: StoredGraph | None = stored
    while origin and origin.source != StoredGraph.Source.MODEL:
        origin = origin.based_on
    return None if origin and origin.is_taggers else origin


def imported_graph(game: Game) -> StoredGraph | None:
    """The one that counts, if there are several, for its units and its links."""
    return imported_in_order(game.graphs.exclude(LABELS_ONLY)).first()


def starting_units(game: Game) -> tuple[Unit, ...]:
    """The units of the game's imported graph, or else one a message and one a run of moves."""
    if stored := imported_graph(game):
        return stored.graph.units
    return units_from_events(game.version.events, game.corpus.builder)


def append_revision(
    stored: StoredGraph,
    graph: Graph,
    *,
    key: str,
    author: User | None,
    summary: str,
    seconds: float = 0,
) -> Revision:
    """Move a graph, whose row the caller has locked, to its next revision."""
    patch = msgspec.json.encode(diff(stored.graph, graph)).decode()
    stored.graph = graph
    stored.revision += 1
    stored.save()
    return stored.revisions.create(
        number=stored.revision, key=key, author=author, summary=summary, seconds=seconds, data=patch
    )


def reanchored(stored: StoredGraph, events: Sequence[Event]) -> Graph:
    """Only anchors and unknown speakers differ."""
    return _with_speakers(anchor(stored.graph, events), events)


@transaction.atomic
def reanchor_graphs(game: Game, ready: Mapping[str, Graph] = {}) -> None:
    """Tie each graph to the game's new version.

    `ready` has the result by a graph's data, for those that nobody changed since it was computed.
    """
    version = game.version
    summary = f"Anchored to the game's {version.get_source_display()}"
    for stored in game.graphs.select_for_update().order_by("pk"):
        graph = ready.get(stored.data) or reanchored(stored, version.events)
        append_revision(stored, graph, key=f"version-{version.pk}", author=None, summary=summary)
