"""Writing graphs as a `.rels` and a `.tok` file."""

import re
from collections import Counter
from collections.abc import Sequence

from annotator.formats.writing import Files, Losses, Options, Writer, flatten, one_line
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.moves import read_moves
from annotator.sdrt.relations import canonical_relation
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER

_COLUMNS = (
    *("doc", "unit1_toks", "unit2_toks", "unit1_txt", "unit2_txt", "u1_raw", "u2_raw", "s1_toks", "s2_toks"),
    *("unit1_sent", "unit2_sent", "dir", "rel_type", "orig_label", "label"),
)


def _words(text: str) -> list[str]:
    return one_line(text).split() or ["_"]


def _labels(kind: str) -> tuple[str, str]:
    """`orig_label` and `label`. The first is in the task's style too, unless that would lose the name."""
    label = re.sub(r"[\s-]+", "_", one_line(kind)).lower()
    return label if canonical_relation(label) == kind else one_line(kind), label


def _write(dialogues: Sequence[Dialogue], options: Options) -> Files:
    def piece(kind: str, lines: list[str]) -> tuple[str, bytes]:
        return f"{options.name}.{kind}", "\n".join([*lines, ""]).encode()

    yield from (piece("rels", ["\t".join(_COLUMNS)]), piece("tok", []))
    for number, dialogue in enumerate(dialogues):
        graph, name, count = flatten(dialogue.graph), one_line(dialogue.id), 0
        tok, rels = [""] * bool(number) + [f"# newdoc_id = {name}"], []
        cells = {}
        for unit in graph.units:
            words, first = _words(unit.text), count + 1
            for count, word in enumerate(words, first):
                tok.append("\t".join([str(count), word, *"_" * 7, "Seg=B-seg" if count == first else "Seg=O"]))
            cells[unit.id] = first, f"{first}-{count}" if count > first else str(first), " ".join(words)
        for link in graph.links:
            (_, range1, text1), (_, range2, text2) = sorted([cells[link.source], cells[link.target]])
            direction = "1>2" if cells[link.source] < cells[link.target] else "1<2"
            ranges, texts = (range1, range2), (text1, text2)
            rels.append(
                "\t".join([name, *ranges, *texts, *texts, *ranges, *texts, direction, "none", *_labels(link.type)])
            )
        yield from (piece("rels", rels), piece("tok", tok))


def _losses(graph: Graph) -> Losses:
    speech = [unit for unit in graph.units if not unit.is_action]
    own = {
        "the speakers of units": sum(unit.speaker != UNKNOWN_SPEAKER for unit in speech),
        "the exact spacing of units": sum(" ".join(_words(unit.text)) != unit.text for unit in speech),
        "that a text which spells moves was said, and not done": sum(bool(read_moves(unit.text)) for unit in speech),
    }
    return Counter(own)


WRITER = Writer("DISRPT", "A .rels and a .tok file, with tokens split at white space.", _write, _losses)
