"""A graph as a figure: one row a unit, arcs in lanes on the left, and each arrow pointing at its relation's name.

Names never sit on arcs, so the figure still reads in grey. It uses no style sheet and no marker, which
some converters to PDF lose.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

from annotator.formats.format import Format
from annotator.formats.writing import Files, Losses, Options, Writer, file_stems, one_line, units_of
from annotator.sdrt.graph import Dialogue, Graph, Link, Unit
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER

# In points, so that the figure fits a page's width at its natural size.
_SIZE, _LINE, _PAD, _GAP, _LANE, _TEXT_WIDTH = 8, 10, 3, 2, 6, 260
# Room for DejaVu Sans, the usual stand-in where Helvetica and Arial are missing, and for its bold.
_WIDER, _BOLD = 1.17, 1.14
_MOVES_SHOWN = 4
_INK, _MUTED, _SPEECH, _ACTION = "#1d2127", "#555b64", "#f4f4f2", "#e6ebf3"
# Helvetica's widths, in ems and rounded up, since a plain SVG cannot measure or wrap its text.
_WIDTHS = {
    sign: width
    for signs, width in (("ijl'|", 0.24), (" .,:;!/ftI[]", 0.29), ('r()-"*', 0.39), ("mMW@%", 0.95), ("w", 0.73))
    for sign in signs
}


def _width(text: str) -> float:
    return _WIDER * _SIZE * sum(_WIDTHS.get(sign) or _other_width(sign) for sign in text)


def _other_width(sign: str) -> float:
    if unicodedata.combining(sign):
        return 0
    return 1.25 if unicodedata.east_asian_width(sign) in "WF" else 0.75 if sign.isupper() or sign > "~" else 0.56


def _wrap(text: str) -> list[str]:
    lines = [""]
    for word in one_line(text).split():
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
    covered, rows = units_of(graph), {}
    for index, unit in enumerate(graph.units):
        for group in graph.groups:
            if covered[group.id][0] == index:
                numbers = ", ".join(str(member + first_number) for member in covered[group.id])
                rows[group.id] = _Row("", "", _wrap(f"Complex unit: {numbers}"), "none")
        fill = _ACTION if unit.is_action else _SPEECH
        speaker = "" if unit.speaker == UNKNOWN_SPEAKER else unit.speaker
        rows[unit.id] = _Row(str(index + first_number), speaker, _wrap(_shown_text(unit)), fill)
    order = {name: index for index, name in enumerate(rows)}
    # Near sources above come first and near sources below last, so that arcs into one row do not cross.
    for link in sorted(graph.links, key=lambda link: (order[link.target] - order[link.source]) % len(rows)):
        rows[link.target].incoming.append(link)
    top = _GAP
    for row in rows.values():
        row.top, top = top, top + row.height + _GAP
    return rows


def _arcs(rows: dict[str, _Row]) -> list[tuple[Link, float, float, int]]:
    """Each link with the heights of its two ends, and its lane. Shorter arcs lie closer to the text."""
    ends = [
        (link, rows[link.source].top + rows[link.source].height - 2.0, row.middle(line))
        for row in rows.values()
        for line, link in enumerate(row.incoming)
    ]
    arcs: list[tuple[Link, float, float, int]] = []
    for link, start, end in sorted(ends, key=lambda arc: abs(arc[1] - arc[2])):
        low, high = sorted((start, end))
        taken = {lane for _, a, b, lane in arcs if min(a, b) <= high and low <= max(a, b)}
        arcs.append((link, start, end, min(set(range(len(taken) + 1)) - taken)))
    return arcs


def _arc(edge: float, start: float, end: float, lane: int, colour: str, *, dashed: bool) -> str:
    x, turn = edge - 9 - lane * _LANE, 3 if end > start else -3
    path = f"M{edge:g} {start:g}H{x + 3:g}q-3 0-3 {turn}V{end - turn:g}q0 {turn} 3 {turn}H{edge - 3:g}"
    dashes = ' stroke-dasharray="2 1.5"' if dashed else ""
    return (
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="0.7"{dashes}/>'
        f'<path d="M{edge:g} {end:g}l-4-1.9v3.8z" fill="{colour}"/>'
    )


def _text(x: float, middle: float, text: str, colour: str, extra: str = "") -> str:
    return f'<text x="{x:.1f}" y="{middle + 0.35 * _SIZE:.1f}" fill="{colour}"{extra}>{escape(one_line(text))}</text>'


def _draw(dialogue: Dialogue, options: Options) -> str:
    graph = dialogue.graph
    labels = {link.type: link.type.replace("_", " ") for link in graph.links}
    labels |= {relation.name: relation.label for relation in options.relations}
    colours = {r.name: r.colour for r in options.relations if re.fullmatch(r"#[0-9a-fA-F]{3,8}", r.colour)}
    rows = _rows(graph, options.first_unit)
    arcs = _arcs(rows)
    edge = 11 + _LANE * max(lane for *_, lane in arcs) if arcs else 1
    number_end = edge + 10 + max((_width(labels[link.type]) for link in graph.links), default=-6)
    number_end += max((_width(row.number) for row in rows.values()), default=0)
    text_x = number_end + 11 + _BOLD * max((_width(row.speaker) for row in rows.values()), default=0)
    longest = max((_width(line) for row in rows.values() for line in row.lines), default=0)
    width, height = round(text_x + longest + 5), sum(row.height + _GAP for row in rows.values()) + _GAP

    def draw_row(row: _Row) -> Iterator[str]:
        paint = f'fill="{row.fill}"' + (f' stroke="{_MUTED}" stroke-width="0.4"' if row.fill == "none" else "")
        yield f'<rect x="{edge}" y="{row.top}" width="{width - edge - 1}" height="{row.height}" rx="2" {paint}/>'
        for line, link in enumerate(row.incoming):
            yield _text(edge + 3, row.middle(line), labels[link.type], colours.get(link.type, _INK))
        if row.number:
            yield _text(number_end, row.middle(0), row.number, _MUTED, ' text-anchor="end"')
            yield _text(number_end + 5, row.middle(0), row.speaker, _INK, ' font-weight="bold"')
        for line, text in enumerate(row.lines):
            yield _text(text_x, row.middle(line), text, _INK, "" if row.fill == _SPEECH else ' font-style="italic"')

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}"'
        f' font-family="Helvetica, Arial, \'Liberation Sans\', sans-serif" font-size="{_SIZE}"'
        ' text-rendering="geometricPrecision">',
        f"<title>{escape(one_line(dialogue.id))}</title>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        *(part for row in rows.values() for part in draw_row(row)),
        *(
            _arc(edge, start, end, lane, colours.get(link.type, _INK), dashed=link.origin == "suggested")
            for link, start, end, lane in arcs
        ),
    ]
    return "\n".join([*parts, "</svg>\n"])


def _write(dialogues: Sequence[Dialogue], options: Options) -> Files:
    stems = file_stems(dialogue.id for dialogue in dialogues)
    return ((f"{stem}.svg", _draw(each, options).encode()) for stem, each in zip(stems, dialogues, strict=True))


def _losses(graph: Graph) -> Losses:
    long_runs = sum(len(unit.moves) > _MOVES_SHOWN for unit in graph.units)
    return Counter({f"the later moves of action units with more than {_MOVES_SHOWN}": long_runs})


_ABOUT = "For a paper. Unreviewed suggestions are dashed."
FORMAT = Format(
    "SVG", ".svg", writers={"svg": Writer("SVG figure", _ABOUT, _write, _losses, {"groups", "suggestions"})}
)
