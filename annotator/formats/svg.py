"""A graph as a figure: one row a unit, arcs in lanes, and each arrow at its relation's name.

Names never sit on arcs, so the figure still reads in grey. It uses no style sheet and no marker,
which some converters to PDF lose.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from xml.sax.saxutils import escape

from annotator.formats.format import Format
from annotator.formats.writing import Files, Losses, Options, Writer, file_stems, one_line, units_of
from annotator.sdrt.graph import Dialogue, Graph, Link, Unit
from annotator.sdrt.layout import lanes
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER

# In points, so that the figure fits a page's width at its natural size.
_SIZE = 8
_LINE = 10
_PAD = 3
_GAP = 2
_LANE = 6
_TEXT_WIDTH = 260
# Room for DejaVu Sans, the usual stand-in where Helvetica and Arial are missing, and for its bold.
_WIDER = 1.17
_BOLD = 1.14
_MOVES_SHOWN = 4
_INK = "#1d2127"
_MUTED = "#555b64"
_SPEECH = "#f4f4f2"
_ACTION = "#e6ebf3"
_COLOUR = re.compile(r"#[0-9a-fA-F]{3,8}")
# Helvetica's widths, in ems and rounded up, since a plain SVG cannot measure or wrap its text.
_SIGNS = {0.24: "ijl'|", 0.29: " .,:;!/ftI[]", 0.39: 'r()-"*', 0.73: "w", 0.95: "mMW@%"}
_WIDTHS = {sign: width for width, signs in _SIGNS.items() for sign in signs}


def _width(text: str) -> float:
    return _WIDER * _SIZE * sum(map(_sign_width, text))


@lru_cache(maxsize=4096)
def _sign_width(sign: str) -> float:
    if sign in _WIDTHS:
        return _WIDTHS[sign]
    if unicodedata.combining(sign):
        return 0
    if unicodedata.east_asian_width(sign) in "WF":
        return 1.25
    return 0.75 if sign.isupper() or sign > "~" else 0.56


def _wrap(text: str) -> list[str]:
    words = one_line(text).split()
    if _width(whole := " ".join(words)) <= _TEXT_WIDTH:
        return [whole]
    lines = [""]
    for word in words:
        if lines[-1] and _width(f"{lines[-1]} {word}") > _TEXT_WIDTH:
            lines.append("")
        for sign in f" {word}" if lines[-1] else word:
            if len(word) > 20 and _width(lines[-1] + sign) > _TEXT_WIDTH:
                lines.append("")
            lines[-1] += sign
    return lines


def _shown_text(unit: Unit) -> str:
    if len(unit.moves) <= _MOVES_SHOWN:
        return unit.text
    return f"{len(unit.moves)} moves: {', '.join(unit.text.split(', ')[:2])}, …"


@dataclass
class _Row:
    number: str
    speaker: str
    lines: list[str]
    fill: str
    incoming: list[Link] = field(default_factory=list)
    top: int = 0

    @property
    def height(self) -> int:
        return max(len(self.lines), len(self.incoming)) * _LINE + 2 * _PAD

    def middle(self, line: int) -> float:
        return self.top + _PAD + (line + 0.5) * _LINE


def _rows(graph: Graph, first_number: int) -> dict[str, _Row]:
    """A group has a row of its own, above its first member."""
    covered = units_of(graph)
    beginning = defaultdict(list)
    for group in graph.groups:
        beginning[covered[group.id][0]].append(group)
    rows = {}
    for index, unit in enumerate(graph.units):
        for group in beginning[index]:
            numbers = ", ".join(str(member + first_number) for member in covered[group.id])
            rows[group.id] = _Row("", "", _wrap(f"Complex unit: {numbers}"), "none")
        fill = _ACTION if unit.is_action else _SPEECH
        speaker = "" if unit.speaker == UNKNOWN_SPEAKER else unit.speaker
        rows[unit.id] = _Row(str(index + first_number), speaker, _wrap(_shown_text(unit)), fill)
    order = {name: index for index, name in enumerate(rows)}

    def distance(link: Link) -> int:
        """Near sources above come first and near ones below last, so that arcs do not cross."""
        return (order[link.target] - order[link.source]) % len(rows)

    for link in sorted(graph.links, key=distance):
        rows[link.target].incoming.append(link)
    top = _GAP
    for row in rows.values():
        row.top = top
        top += row.height + _GAP
    return rows


def _arcs(rows: dict[str, _Row]) -> list[tuple[Link, float, float, int]]:
    """Each link with the heights of its ends, and its lane. Shorter arcs lie closer to the text."""
    ends = [
        (link, rows[link.source].top + rows[link.source].height - 2.0, row.middle(line))
        for row in rows.values()
        for line, link in enumerate(row.incoming)
    ]
    ends.sort(key=lambda arc: abs(arc[1] - arc[2]))
    taken = lanes([(start, end) for _, start, end in ends])
    return [(*arc, lane) for arc, lane in zip(ends, taken, strict=True)]


def _arc(edge: float, start: float, end: float, lane: int, colour: str, *, dashed: bool) -> str:
    x = edge - 9 - lane * _LANE
    turn = 3 if end > start else -3
    leaving = f"M{edge:g} {start:.0f}H{x + 3:g}q-3 0-3 {turn}"
    path = f"{leaving}V{end - turn:.0f}q0 {turn} 3 {turn}H{edge - 3:g}"
    dashes = ' stroke-dasharray="2 1.5"' if dashed else ""
    return (
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="0.7"{dashes}/>'
        f'<path d="M{edge:g} {end:.0f}l-4-1.9v3.8z" fill="{colour}"/>'
    )


def _text(x: float, middle: float, text: str, colour: str, extra: str = "") -> str:
    at = f'x="{x:.1f}" y="{middle + 0.35 * _SIZE:.1f}"'
    return f'<text {at} fill="{colour}"{extra}>{escape(one_line(text))}</text>'


def _widest(texts: Iterable[str]) -> float:
    return max(map(_width, set(texts)), default=0)


def _draw(dialogue: Dialogue, options: Options) -> str:
    graph = dialogue.graph
    labels = {link.type: link.type.replace("_", " ") for link in graph.links}
    labels |= {relation.name: relation.label for relation in options.relations}
    colours = {r.name: r.colour for r in options.relations if _COLOUR.fullmatch(r.colour)}
    rows = _rows(graph, options.first_unit)
    arcs = _arcs(rows)
    edge = 11 + _LANE * max(lane for *_, lane in arcs) if arcs else 1
    shown_labels = {labels[link.type] for link in graph.links}
    number_end = edge + 10 + max(map(_width, shown_labels), default=-6)
    number_end += _widest(row.number for row in rows.values())
    text_x = number_end + 11 + _BOLD * _widest(row.speaker for row in rows.values())
    width = round(text_x + _widest(line for row in rows.values() for line in row.lines) + 5)
    height = sum(row.height + _GAP for row in rows.values()) + _GAP

    def draw_row(row: _Row) -> Iterator[str]:
        box = f'x="{edge}" y="{row.top}" width="{width - edge - 1}" height="{row.height}"'
        outline = f' stroke="{_MUTED}" stroke-width="0.4"' if row.fill == "none" else ""
        yield f'<rect {box} rx="2" fill="{row.fill}"{outline}/>'
        for line, link in enumerate(row.incoming):
            yield _text(edge + 3, row.middle(line), labels[link.type], colours.get(link.type, _INK))
        if row.number:
            yield _text(number_end, row.middle(0), row.number, _MUTED, ' text-anchor="end"')
            yield _text(number_end + 5, row.middle(0), row.speaker, _INK, ' font-weight="bold"')
        style = "" if row.fill == _SPEECH else ' font-style="italic"'
        for line, text in enumerate(row.lines):
            yield _text(text_x, row.middle(line), text, _INK, style)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt"'
        f' viewBox="0 0 {width} {height}"'
        f' font-family="Helvetica, Arial, \'Liberation Sans\', sans-serif" font-size="{_SIZE}"'
        ' text-rendering="geometricPrecision">',
        f"<title>{escape(one_line(dialogue.id))}</title>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        *(part for row in rows.values() for part in draw_row(row)),
    ]
    for link, start, end, lane in arcs:
        colour = colours.get(link.type, _INK)
        parts.append(_arc(edge, start, end, lane, colour, dashed=link.origin == "suggested"))
    return "\n".join([*parts, "</svg>\n"])


def _write(dialogues: Sequence[Dialogue], options: Options) -> Files:
    stems = file_stems(dialogue.id for dialogue in dialogues)
    for stem, dialogue in zip(stems, dialogues, strict=True):
        yield f"{stem}.svg", _draw(dialogue, options).encode()


def _losses(graph: Graph) -> Losses:
    long_runs = sum(len(unit.moves) > _MOVES_SHOWN for unit in graph.units)
    return Counter({f"the later moves of action units with more than {_MOVES_SHOWN}": long_runs})


_ABOUT = "For a paper. Unreviewed suggestions are dashed."
_WRITER = Writer("SVG figure", _ABOUT, _write, _losses, {"groups", "suggestions"})
FORMAT = Format("SVG", ".svg", writers={"svg": _WRITER})
