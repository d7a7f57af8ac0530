"""Finding the links of a finished graph that a parser would confidently have drawn another way."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from annotator.sdrt.graph import Graph, Link

FOLDS = 3  # by default
EPOCHS = 4  # by default, for the parsers that judge
SURE = 0.8  # the least confidence in the parser's own link
UNLIKELY = 0.1  # the most in the person's


class Dispute(NamedTuple):
    link: Link
    preferred: Link


def find_disputes(graph: Graph, alternatives: Iterable[Link]) -> list[Dispute]:
    """The parser prefers another type for the pair, the opposite direction, or another source for
    the target.

    A link that it merely fails to find is not disputed, since it misses most links of rare types.
    Nor are links to groups, which it does not know.
    """
    units = {unit.id for unit in graph.units}
    drawn = {link.key for link in graph.links}
    likelihood = {}
    into = defaultdict(list)
    for other in alternatives:
        likelihood[other.key] = other.confidence or 0
        if likelihood[other.key] >= SURE and other.key not in drawn:
            into[other.target].append(other)
    disputes = []
    for link in graph.links:
        if {link.source, link.target} <= units and likelihood.get(link.key, 0) <= UNLIKELY:
            backwards = [other for other in into[link.source] if other.source == link.target]
            rivals = into[link.target] + backwards
            same_pair = [other for other in rivals if link.source in (other.source, other.target)]
            if rivals:
                preferred = max(same_pair or rivals, key=lambda other: likelihood[other.key])
                disputes.append(Dispute(link, preferred))
    return disputes
