"""Writing graphs as a `.rels` and a `.tok` file."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from annotator.formats.disrpt.labels import ASSUMED, SHARED
from annotator.formats.disrpt.ordering import Line, Rows
from annotator.formats.writing import Files, Losses, Options, Writer, flatten, one_line
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.moves import evident_moves
from annotator.sdrt.relations import canonical_relation
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER
from annotator.world.game import BUILDER

Labels = Callable[[str], tuple[str, str, str]]  # a type's `rel_type`, `orig_label` and `label`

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


def _task_style(kind: str) -> str:
    return re.sub(r"[\s-]+", "_", one_line(kind)).lower()


def _own_labels(kind: str) -> tuple[str, str, str]:
    """`orig_label` is in the task's style too, if that keeps the name."""
    label = _task_style(kind)
    return "none", label if canonical_relation(label) == kind else one_line(kind), label


def _shared_label(kind: str) -> str | None:
    name = canonical_relation(kind)
    return SHARED.get(name) or ASSUMED.get(name)


def _shared_labels(kind: str) -> tuple[str, str, str]:
    return "unknown", one_line(kind), _shared_label(kind) or _task_style(kind)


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


def _relations(
    name: str, graph: Graph, segments: dict[str, _Segment], labels: Labels
) -> Iterator[Line]:
    for link in graph.links:
        source, target = segments[link.source], segments[link.target]
        direction = "1>2" if source < target else "1<2"
        _, ranges, texts = zip(*sorted([source, target]), strict=True)
        ends = [*ranges, *texts, *texts, *ranges, *texts]
        yield link.row, "\t".join([name, *ends, direction, *labels(link.type)])


def _write(dialogues: Sequence[Dialogue], options: Options, labels: Labels) -> Files:
    def piece(kind: str, *lines: str) -> tuple[str, bytes]:
        return f"{options.name}.{kind}", "\n".join([*lines, ""]).encode()

    yield piece("rels", _HEADER)
    yield piece("tok")
    rels = f"{options.name}.rels"
    rows = Rows()
    for number, dialogue in enumerate(dialogues):
        graph = flatten(dialogue.graph)
        name = one_line(dialogue.id)
        tokens, segments = _tokens(graph)
        gap = "\n" if number else ""
        lines = list(_relations(name, graph, segments, labels))
        yield from ((rels, ready) for ready in rows.add(lines))
        yield piece("tok", f"{gap}# newdoc_id = {name}", *tokens)
    yield from ((rels, ready) for ready in rows.flush())


def _losses(graph: Graph) -> Losses:
    speech = [unit for unit in graph.units if not unit.is_action]
    texts = [unit.text for unit in speech]
    spelt_moves = sum(bool(evident_moves(text)) for text in texts)
    renamed = sum(unit.is_action and unit.speaker != BUILDER for unit in graph.units)
    unusual = sum(unit.is_action and not evident_moves(unit.text) for unit in graph.units)
    own = {
        "the speakers of units": sum(unit.speaker != UNKNOWN_SPEAKER for unit in speech) + renamed,
        "the exact spacing of units": sum(" ".join(_words(text)) != text for text in texts),
        "that a text which spells moves was said, and not done": spelt_moves,
        "that moves in unusual colours were done, and not said, which their corpus knows": unusual,
    }
    return Counter(own)


def _shared_losses(graph: Graph) -> Losses:
    lost = _losses(graph)
    for kind, count in Counter(link.type for link in graph.links).items():
        if (name := canonical_relation(kind)) not in SHARED:
            instead = f"which is written as {_shared_labels(kind)[2]}"
            lost[f"an official shared label for {name}, {instead}"] += count
    return lost


_OWN = "A .rels and a .tok file, with tokens split at white space."
_SHARED = "The same, with the labels that all corpora share. Your types stay in orig_label."
WRITERS = {
    "disrpt": Writer("DISRPT", _OWN, partial(_write, labels=_own_labels), _losses),
    "disrpt-2025": Writer(
        "DISRPT 2025", _SHARED, partial(_write, labels=_shared_labels), _shared_losses
    ),
}
