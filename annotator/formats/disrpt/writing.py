"""Writing graphs as a `.rels` and a `.tok` file."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotator.formats.writing import Files, Losses, Options, Writer, flatten, one_line
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.moves import read_moves
from annotator.sdrt.relations import canonical_relation
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER

_HEADER = (
    "doc\tunit1_toks\tunit2_toks\tunit1_txt\tunit2_txt\tu1_raw\tu2_raw\ts1_toks\ts2_toks\t"
    "unit1_sent\tunit2_sent\tdir\trel_type\torig_label\tlabel"
)


class _Segment(NamedTuple):
    first: int
    tokens: str  # their range, such as 4-9
    text: str


def _words(text: str) -> list[str]:
    return one_line(text).split() or ["_"]


def _labels(kind: str) -> tuple[str, str]:
    """`orig_label` and `label`. The first is in the task's style too, if that keeps the name."""
    label = re.sub(r"[\s-]+", "_", one_line(kind)).lower()
    return label if canonical_relation(label) == kind else one_line(kind), label


def _tokens(graph: Graph) -> tuple[list[str], dict[str, _Segment]]:
    """The lines of the `.tok` file, and where each unit stands in them."""
    lines: list[str] = []
    segments = {}
    for unit in graph.units:
        words = _words(unit.text)
        first = len(lines) + 1
        for number, word in enumerate(words, first):
            mark = "Seg=B-seg" if number == first else "Seg=O"
            lines.append("\t".join([str(number), word, *"_" * 7, mark]))
        tokens = f"{first}-{len(lines)}" if len(words) > 1 else str(first)
        segments[unit.id] = _Segment(first, tokens, " ".join(words))
    return lines, segments


def _relations(name: str, graph: Graph, segments: dict[str, _Segment]) -> Iterator[str]:
    for link in graph.links:
        source, target = segments[link.source], segments[link.target]
        direction = "1>2" if source < target else "1<2"
        _, ranges, texts = zip(*sorted([source, target]), strict=True)
        ends = [*ranges, *texts, *texts, *ranges, *texts]
        yield "\t".join([name, *ends, direction, "none", *_labels(link.type)])


def _write(dialogues: Sequence[Dialogue], options: Options) -> Files:
    def piece(kind: str, *lines: str) -> tuple[str, bytes]:
        return f"{options.name}.{kind}", "\n".join([*lines, ""]).encode()

    yield piece("rels", _HEADER)
    yield piece("tok")
    for number, dialogue in enumerate(dialogues):
        graph = flatten(dialogue.graph)
        name = one_line(dialogue.id)
        tokens, segments = _tokens(graph)
        gap = "\n" if number else ""
        yield piece("rels", *_relations(name, graph, segments))
        yield piece("tok", f"{gap}# newdoc_id = {name}", *tokens)


def _losses(graph: Graph) -> Losses:
    speech = [unit for unit in graph.units if not unit.is_action]
    texts = [unit.text for unit in speech]
    spelt_moves = sum(bool(read_moves(text)) for text in texts)
    own = {
        "the speakers of units": sum(unit.speaker != UNKNOWN_SPEAKER for unit in speech),
        "the exact spacing of units": sum(" ".join(_words(text)) != text for text in texts),
        "that a text which spells moves was said, and not done": spelt_moves,
    }
    return Counter(own)


_ABOUT = "A .rels and a .tok file, with tokens split at white space."
WRITER = Writer("DISRPT", _ABOUT, _write, _losses)
