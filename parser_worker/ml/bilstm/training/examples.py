"""Annotated dialogues as the network's inputs and the answers that it should give."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.sdrt.graph import Graph
from parser_worker.ml.bilstm.features import Inputs, encode
from parser_worker.ml.bilstm.words import Vocabulary
from parser_worker.ml.parsing.decoding import NO_LINK
from parser_worker.ml.parsing.windows import windows


class Example(NamedTuple):
    inputs: Inputs
    # [pairs, 1 + types]: a distribution, since a pair can have several types.
    answers: NDArray[np.float32]


def unit_links(graph: Graph) -> list[tuple[int, int, str]]:
    """The links between two units, by index.

    The parser predicts no groups, so it learns no links to them.
    """
    index = {unit.id: number for number, unit in enumerate(graph.units)}
    return [
        (index[link.source], index[link.target], link.type)
        for link in graph.links
        if link.source in index and link.target in index and link.source != link.target
    ]


def examples(graph: Graph, vocabulary: Vocabulary, relations: Sequence[str]) -> Iterator[Example]:
    """One example a window, if any of its candidates is a link."""
    links = unit_links(graph)
    columns = {name: column for column, name in enumerate(relations, NO_LINK + 1)}
    for start, stop, _ in windows(len(graph.units)):
        inputs = encode(graph.units[start:stop], vocabulary)
        sources = (inputs.sources + start).tolist()
        pairs = zip(sources, (inputs.targets + start).tolist(), strict=True)
        rows = {pair: row for row, pair in enumerate(pairs)}
        answers = np.zeros((len(rows), 1 + len(relations)), dtype=np.float32)
        for source, target, name in links:
            if (source, target) in rows:
                answers[rows[source, target], columns[name]] = 1
        if answers.any():
            answers[:, NO_LINK] = ~answers.any(axis=1)
            yield Example(inputs, answers / answers.sum(axis=1, keepdims=True))
