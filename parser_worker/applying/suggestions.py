"""Suggesting again once an annotator has decided some links.

It runs in the web process, since someone is waiting.
"""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from annotator.accounts.models import Membership
from annotator.discourse.casts import casts_of
from annotator.discourse.editing import live_origin
from annotator.discourse.history import rejected_pairs
from annotator.discourse.models import StoredGraph
from annotator.discourse.parsing import relation_types
from annotator.discourse.permissions import why_read_only
from annotator.sdrt.casting import in_roles
from annotator.sdrt.filtering import keep_types, without_cycles
from annotator.sdrt.graph import Graph, Link, Unit
from annotator.sdrt.patches import Patch, diff
from parser_worker.collection.versions import Version, find_version

if TYPE_CHECKING:  # so that start-up imports no model
    from parser_worker.ml.bilstm.parser import BilstmParser, Reading

NOTABLE = 0.05  # a smaller change of confidence is not worth a revision


class SuggestionUpdate(Struct):
    revision: int  # that the patch builds on
    patch: Patch = Patch()  # of suggested links alone; save it as an edit with `by_parser`
    alternatives: list[Link] = []
    off: str | None = None  # why this graph's suggestions stay as they are


class _Loadable:
    """A cache key for weights.

    The time tells apart two rows that had one id, as after restoring a backup.
    """

    def __init__(self, version: Version) -> None:
        self.version = version
        self._key = str(version), version.trained and version.trained.created

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Loadable) and self._key == other._key


@lru_cache(maxsize=2)
def _parser(weights: _Loadable) -> "BilstmParser":
    parser: BilstmParser = weights.version.load()
    return parser


@lru_cache(maxsize=32)
def _reading(weights: _Loadable, units: tuple[Unit, ...]) -> "Reading":
    return _parser(weights).read(units)


def _steady(old: Iterable[Link], new: Iterable[Link]) -> list[Link]:
    held = {link.key: link for link in old}
    steady = []
    for link in new:
        same = held.get(link.key, link)
        change = abs((same.confidence or 0) - (link.confidence or 0))
        steady.append(same if change < NOTABLE else link)
    return steady


def _update(stored: StoredGraph, weights: _Loadable, types: Collection[str]) -> SuggestionUpdate:
    graph = stored.graph
    units = {unit.id for unit in graph.units}
    suggested = (link for link in graph.links if link.origin == "suggested")
    old = [link for link in suggested if {link.source, link.target} <= units]
    kept = list(set(graph.links).difference(old))
    cast = casts_of([stored.game_id]).get(stored.game_id, {})
    reading = _reading(weights, in_roles(graph.units, cast))
    links, alternatives = _parser(weights).suggest(reading, kept, rejected_pairs(stored))
    links = keep_types(links, alternatives, types)
    if graph.groups:  # which the parser knows nothing of
        links = without_cycles(links, graph.groups, kept)
    patch = diff(Graph(links=tuple(old)), Graph(links=tuple(_steady(old, links))))
    allowed = [link for link in alternatives if link.type in types]
    return SuggestionUpdate(stored.revision, patch, allowed)


def suggest_again(member: Membership, stored: StoredGraph) -> SuggestionUpdate:
    """By the weights that made the graph's first suggestions, whichever are in use now.

    Nothing is saved.
    """
    if reason := why_read_only(member, stored):
        return SuggestionUpdate(stored.revision, off=reason)
    if not (origin := live_origin(stored)):
        reason = "This graph did not start from a parser's suggestions."
        return SuggestionUpdate(stored.revision, off=reason)
    version = find_version(member.project, origin.label)
    if not version or not version.model.suggests_again:
        return SuggestionUpdate(stored.revision, off=f"{origin.label} cannot suggest again.")
    return _update(stored, _Loadable(version), relation_types(member.project))
