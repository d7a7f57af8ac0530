"""Writing graphs as GLOZZ documents, laid out as the MSDC's originals are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import starmap
from xml.sax.saxutils import escape, quoteattr

from annotator.formats.glozz.text import (
    GROUP_FEATURE,
    MOVER,
    ROLE_FEATURE,
    SCHEMA,
    SEGMENT,
    hashcode,
    java_chars,
)
from annotator.formats.transcript import move_line
from annotator.formats.writing import Files, Losses, Options, Writer, file_stems, one_line, units_of
from annotator.sdrt.graph import Dialogue, Graph, Unit
from annotator.sdrt.moves import read_moves
from annotator.world.game import BUILDER

_AUTHOR = "blocktalk"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="no"?>'


class _Document:
    def __init__(self) -> None:
        self._text = [" "]  # GLOZZ's texts start with a space that no paragraph covers
        self._length = 1
        self._elements: dict[str, list[str]] = {"unit": [], "relation": [], "schema": []}
        self._count = 0

    def add(self, tag: str, kind: str, positioning: str, *features: tuple[str, str]) -> str:
        """GLOZZ rebuilds an id from the author and the creation date, so the three must agree."""
        self._count += 1
        written = "".join(starmap(_feature, features))
        self._elements[tag].append(
            f'<{tag} id="{_AUTHOR}_{self._count}">\n<metadata><author>{_AUTHOR}</author>'
            f"<creation-date>{self._count}</creation-date><lastModifier>n/a</lastModifier>"
            "<lastModificationDate>0</lastModificationDate></metadata>\n"
            f"<characterisation><type>{escape(one_line(kind))}</type>"
            f"<featureSet>{written}</featureSet>"
            f"</characterisation>\n<positioning>{positioning}</positioning>\n</{tag}>\n"
        )
        return f"{_AUTHOR}_{self._count}"

    def _append(self, text: str) -> int:
        self._text.append(one_line(text))
        self._length += len(java_chars(text)) // 2
        return self._length

    def add_turn(self, speaker: str, text: str, *features: tuple[str, str]) -> str:
        """A paragraph with one segment, whose id is returned."""
        begin = self._length
        start = self._append(f"{len(self._elements['unit']) // 2} : {speaker} : ")
        end = self._append(text)
        self.add("unit", "paragraph", _between(begin, self._append(" ")))
        return self.add("unit", SEGMENT, _between(start, end), ("Speaker", speaker), *features)

    def add_unit(self, unit: Unit) -> tuple[str, str]:
        """The tag and the id of what stands for the unit."""
        if not unit.is_action:
            return "unit", self.add_turn(unit.speaker, unit.text)
        role = [(ROLE_FEATURE, unit.speaker)] if _names_role(unit) else []
        lines = map(move_line, read_moves(unit.text))
        moves = [("unit", self.add_turn(MOVER, line, *role)) for line in lines]
        if len(moves) == 1:
            return moves[0]
        return "schema", self.add("schema", SCHEMA, _embedded(moves))

    def files(self) -> tuple[bytes, bytes]:
        text = "".join(self._text).encode()
        body = "".join(element for elements in self._elements.values() for element in elements)
        head = f'{_DECLARATION}\n<annotations>\n<metadata corpusHashcode="{hashcode(text)}"/>\n'
        return f"{head}{body}</annotations>\n".encode(), text


def _names_role(unit: Unit) -> bool:
    return unit.is_action and unit.speaker != BUILDER


def _feature(name: str, value: str) -> str:
    return f'<feature name="{name}">{escape(one_line(value))}</feature>'


def _between(start: int, end: int) -> str:
    position = '<singlePosition index="{}"/>'.format
    return f"<start>{position(start)}</start><end>{position(end)}</end>"


def _embedded(members: Iterable[tuple[str, str]]) -> str:
    return "".join(f'<embedded-{tag} id="{name}"/>' for tag, name in members)


def _write_document(graph: Graph) -> tuple[bytes, bytes]:
    """The `.aa` file and the `.ac` file."""
    document = _Document()
    written = {unit.id: document.add_unit(unit) for unit in graph.units}
    groups = {group.id: group for group in graph.groups}
    for name in units_of(graph):  # which lists a group after those within it
        if name in groups:
            members = _embedded(written[member] for member in groups[name].members)
            written[name] = "schema", document.add("schema", SCHEMA, members, GROUP_FEATURE)
    for link in graph.links:
        terms = "".join(f'<term id="{written[end][1]}"/>' for end in (link.source, link.target))
        document.add("relation", link.type, terms)
    return document.files()


def _typed(kind: str, *features: str) -> str:
    free = '<feature name="{}"><value type="free" default=""/></feature>'.format
    declared = "".join(map(free, features))
    return f'<type name="{kind}"><featureSet>{declared}</featureSet></type>'


def _write_model(types: Iterable[str], *, with_role: bool) -> bytes:
    features = ("Speaker", ROLE_FEATURE) if with_role else ("Speaker",)
    names = (quoteattr(one_line(name)) for name in types)
    relations = "".join(f'<type name={name} oriented="true"/>\n' for name in names)
    return (
        f"{_DECLARATION}\n<annotationModel>\n<units>{_typed(SEGMENT, *features)}</units>\n"
        f"<relations>\n{relations}</relations>\n"
        f"<schemas>{_typed(SCHEMA, GROUP_FEATURE[0])}</schemas>\n</annotationModel>\n"
    ).encode()


def _write(dialogues: Sequence[Dialogue], options: Options) -> Files:
    types = {relation.name for relation in options.relations}
    stems = file_stems(dialogue.id for dialogue in dialogues)
    with_role = False
    for stem, dialogue in zip(stems, dialogues, strict=True):
        yield from zip((f"{stem}.aa", f"{stem}.ac"), _write_document(dialogue.graph), strict=True)
        types |= {link.type for link in dialogue.graph.links}
        with_role |= any(map(_names_role, dialogue.graph.units))
    yield f"{options.name}.aam", _write_model(sorted(types), with_role=with_role)


def _losses(graph: Graph) -> Losses:
    broken = sum(one_line(unit.text) != unit.text for unit in graph.units)
    padded = sum(one_line(unit.speaker).strip() != unit.speaker for unit in graph.units)
    own = {
        "line breaks and tabs within units, which become spaces": broken,
        "the exact spacing of speakers’ names": padded,
    }
    return Counter(own)


_ABOUT = "An .aa and an .ac file for each dialogue, and an .aam model."
WRITER = Writer("GLOZZ", _ABOUT, _write, _losses, {"groups"})
