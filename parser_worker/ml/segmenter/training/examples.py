"""What a game and its graph teach the segmenter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from annotator.sdrt.graph import Graph
from annotator.world.game import Event
from parser_worker.ml.segmenter.tokens import Encoder, Inputs, Token, tokenise

NOT_ASKED = -1


class Example(NamedTuple):
    inputs: Inputs
    starts: NDArray[np.int64]  # whether a unit starts at each token
    relations: NDArray[np.int64]  # the type of the nearest link into each token's unit


def readings(
    events: Sequence[Event], graph: Graph, encode: Encoder, relations: Sequence[str]
) -> list[Example]:
    """The game as a log has it, as dialogue JSON has it (no times), and with chat alone."""
    untimed = [replace(event, time=None) for event in events]
    whole = tokenise(untimed)
    versions = [tokenise(events), whole, [token for token in whole if not token.moves]]
    return [_example(tokens, graph, encode, relations) for tokens in versions if tokens]


def _example(
    tokens: Sequence[Token], graph: Graph, encode: Encoder, relations: Sequence[str]
) -> Example:
    # A graph may lack some of the game's text and moves. Nothing is asked about those.
    owners: dict[tuple[int, int], str] = {}
    for unit in graph.units:
        for span in unit.spans:
            owners |= {(span.event, at): unit.id for at in range(span.start, span.end)}
        owners |= {(move, 0): unit.id for move in unit.moves if move is not None}
    order = {unit.id: number for number, unit in enumerate(graph.units)}
    links = [link for link in graph.links if link.source in order and link.target in order]
    links.sort(key=lambda link: -abs(order[link.target] - order[link.source]))
    types: dict[str | None, int] = {link.target: relations.index(link.type) for link in links}

    starts = []
    classes = []
    # The unit of the last word, and of the last move.
    previous: dict[bool, str | None] = {False: None, True: None}
    for token in tokens:
        is_run = bool(token.moves)
        places = [(move, 0) for move in token.moves] or [(token.event, token.offset)]
        units = [owners[place] for place in places if place in owners]
        first = units[0] if units else None
        is_asked = token.is_choice and first and previous[is_run]
        starts.append(int(first != previous[is_run]) if is_asked else NOT_ASKED)
        classes.append(types.get(first, NOT_ASKED))
        previous[is_run] = units[-1] if units else previous[is_run]
    return Example(encode(tokens), np.array(starts), np.array(classes))
