"""The DISRPT shared task's files: `.tok` marks where units start, and `.rels` links ranges of its tokens."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from annotator.errors import InputError
from annotator.formats.decoding import decode_text
from annotator.formats.relation_names import relation_name
from annotator.formats.writing import (
    Files,
    Losses,
    Options,
    Writer,
    common_losses,
    confidence_losses,
    flatten,
    group_losses,
    one_line,
)
from annotator.sdrt.graph import Dialogue, Graph, Group, Link, Unit, unit_id
from annotator.sdrt.moves import read_moves, spell_moves
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER
from annotator.world.game import BUILDER

COLUMNS = (
    *("doc", "unit1_toks", "unit2_toks", "unit1_txt", "unit2_txt", "u1_raw", "u2_raw", "s1_toks", "s2_toks"),
    *("unit1_sent", "unit2_sent", "dir", "rel_type", "orig_label", "label"),
)
_NEEDED = ("doc", "unit1_toks", "unit2_toks", "unit1_txt", "unit2_txt", "dir")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc[_ ]id\s*=\s*(\S.{0,179}?)\s*")
_RANGE = re.compile(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*")
_GAP = "<*>"  # between the pieces of a unit that is not continuous

Range = tuple[int, int]  # the first and the last token, counted from 1
Segments = dict[Range, str]  # a document's units, in order


@dataclass(frozen=True)
class Row:
    """One line of a `.rels` file, with its source first."""

    line: int
    ends: tuple[Segments, Segments]
    type: str


@dataclass
class _Document:
    tokens: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)

    def segments(self) -> Segments:
        bounds = pairwise([*self.starts, len(self.tokens)])
        return {(start + 1, end): " ".join(self.tokens[start:end]) for start, end in bounds}


def read_tok(data: bytes, file: str) -> dict[str, Segments]:
    documents: dict[str, _Document] = {}
    document = None
    for number, line in enumerate(decode_text(data, file).split("\n"), 1):
        cells, place = [cell.strip() for cell in line.strip().split("\t")], f"line {number}"
        if name := _NEW_DOCUMENT.fullmatch(line.strip()):
            if name[1] in documents:
                raise InputError(file, f"there is already a document {name[1]}.", place)
            document = documents[name[1]] = _Document()
        elif not cells[0] or cells[0].startswith("#") or re.fullmatch(r"\d+[-.]\d+", cells[0]):
            continue  # a blank line, a comment, or a multi-word token, whose words follow
        elif len(cells) != 10:
            raise InputError(file, f"a token needs 10 tab-separated columns, and this has {len(cells)}.", place)
        elif document is None:
            raise InputError(file, "a “# newdoc_id = …” line must come before the first token.", place)
        elif cells[0] != str(len(document.tokens) + 1):
            raise InputError(file, f"token {len(document.tokens) + 1} should come here, not {cells[0]!r}.", place)
        else:
            if not document.tokens or {"seg=b-seg", "beginseg=yes"} & set(cells[9].lower().split("|")):
                document.starts.append(len(document.tokens))
            document.tokens.append(cells[1])
    if not documents:
        raise InputError(file, "it holds no document.")
    return {name: document.segments() for name, document in documents.items()}


def _end(row: dict[str, str], side: int, file: str, place: str) -> Segments:
    ranges = []
    for part in (written := row[f"unit{side}_toks"]).split(","):
        if not (found := _RANGE.fullmatch(part)) or not 0 < int(found[1]) <= int(found[2] or found[1]):
            raise InputError(file, f"unit{side}_toks must be a range of tokens such as 4-9, not {written!r}.", place)
        ranges.append((int(found[1]), int(found[2] or found[1])))
    texts = row[f"unit{side}_txt"].split(_GAP, len(ranges) - 1) + [""] * len(ranges)
    return {span: text.strip() for span, text in zip(ranges, texts, strict=False)}


def _lines(text: str) -> list[tuple[int, list[str]]]:
    """Quotes are ordinary tokens here, unless a spreadsheet has put every cell in them, the header's too."""
    quoted = text.lstrip().startswith('"')
    lines = [(number, line.split("\t")) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    return [(number, [(_unquote(cell) if quoted else cell).strip() for cell in cells]) for number, cells in lines]


def _unquote(cell: str) -> str:
    return cell.removeprefix('"').removesuffix('"').replace('""', '"')


def read_rels(data: bytes, file: str) -> dict[str, list[Row]]:
    """Each document's relations. Columns are found by name, since the task's editions differ."""
    lines = _lines(decode_text(data, file))
    header = [name.lower() for name in lines[0][1]] if lines else []
    while header and not header[-1]:
        header.pop()
    label = "orig_label" if "orig_label" in header else "label"
    if missing := [name for name in (*_NEEDED, label) if name not in header]:
        raise InputError(file, f"the tab-separated header lacks {', '.join(missing)}.", "line 1")
    documents: dict[str, list[Row]] = {}
    for number, cells in lines[1:]:
        place = f"line {number}"
        if len(cells) < len(header) or any(cells[len(header) :]):
            raise InputError(file, f"it has {len(cells)} columns, and the header has {len(header)}.", place)
        row = dict(zip(header, cells, strict=False))
        if row["dir"] not in ("1>2", "1<2"):
            raise InputError(file, f"dir must be 1>2 or 1<2, not {row['dir']!r}.", place)
        if not (0 < len(row["doc"]) <= 180 and 0 < len(row[label]) <= 100):
            raise InputError(file, f"doc needs 1 to 180 characters, and {label} 1 to 100.", place)
        first, second = (_end(row, side, file, place) for side in (1, 2))
        ends = (first, second) if row["dir"] == "1>2" else (second, first)
        documents.setdefault(row["doc"], []).append(Row(number, ends, relation_name(row[label])))
    return documents


def linked_segments(rows: Sequence[Row], file: str) -> Segments:
    """The units that can be known without the `.tok` file: those that have a link."""
    segments = dict(sorted(item for row in rows for end in row.ends for item in end.items()))
    for before, after in pairwise(segments):
        if after[0] <= before[1]:
            raise InputError(file, f"two units share token {after[0]}. Give the .tok file too.", f"line {rows[0].line}")
    return segments


def _unit(index: int, text: str) -> Unit:
    if moves := read_moves(text):
        return Unit(unit_id(index), float(index), BUILDER, spell_moves(moves), moves=(None,) * len(moves))
    return Unit(unit_id(index), float(index), UNKNOWN_SPEAKER, text)


def build_graph(segments: Segments, rows: Sequence[Row], file: str) -> Graph:
    """An end of a relation that covers several units becomes a group."""
    starts, stops = [first for first, _ in segments], [last for _, last in segments]
    edges = set(starts), set(stops)
    groups: dict[tuple[str, ...], str] = {}

    def node(end: Segments, line: int) -> str:
        members: list[str] = []
        for first, last in end:
            if first not in edges[0] or last not in edges[1]:
                raise InputError(file, f"tokens {first}-{last} are not whole units of the .tok file.", f"line {line}")
            members += map(unit_id, range(bisect_right(starts, first) - 1, bisect_right(stops, last)))
        return members[0] if len(members) == 1 else groups.setdefault(tuple(members), f"g{len(groups)}")

    links = [Link(node(row.ends[0], row.line), node(row.ends[1], row.line), row.type, "imported") for row in rows]
    units = tuple(_unit(index, text) for index, text in enumerate(segments.values()))
    return Graph(units, tuple(dict.fromkeys(links)), tuple(Group(name, members) for members, name in groups.items()))


def _words(text: str) -> list[str]:
    return one_line(text).split() or ["_"]


def _labels(kind: str) -> tuple[str, str]:
    """`orig_label` and `label`. The first is in the task's style too, unless that would lose the name."""
    label = re.sub(r"[\s-]+", "_", one_line(kind)).lower()
    return label if relation_name(label) == kind else one_line(kind), label


def _write(dialogues: Sequence[Dialogue], options: Options) -> Files:
    def piece(kind: str, lines: list[str]) -> tuple[str, bytes]:
        return f"{options.name}.{kind}", "\n".join([*lines, ""]).encode()

    yield from (piece("rels", ["\t".join(COLUMNS)]), piece("tok", []))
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
    return common_losses(graph) + confidence_losses(graph) + group_losses(graph) + Counter(own)


WRITER = Writer("DISRPT", "A .rels and a .tok file, with tokens split at white space.", _write, _losses)
