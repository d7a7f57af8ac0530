"""The MSDC's dialogue JSON: `[{"id", "edus": [{"speaker", "text"}], "relations": [{"x", "y", "type"}]}]`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from annotator.errors import InputError
from annotator.formats.decoding import decode_json
from annotator.formats.relation_names import relation_name
from annotator.formats.writing import Files, Losses, Options, Writer, common_losses, flatten, group_losses
from annotator.sdrt.checks import too_large
from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Dialogue, Graph, Link, Unit, unit_id
from annotator.sdrt.moves import code_moves, read_moves, spell_moves
from annotator.world.game import ARCHITECT, BUILDER

_ROLES = {role.casefold(): role for role in (ARCHITECT, BUILDER)}


class _Edu(Struct):
    speaker: str
    text: str


class _Relation(Struct, omit_defaults=True):
    x: int
    y: int
    type: Annotated[str, Meta(pattern=r"\S", max_length=100)]
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None


class _Units(Struct):
    id: Annotated[str, Meta(pattern=r"\S", max_length=180)] | int
    edus: list[_Edu]


class _Dialogue(_Units):
    relations: list[_Relation] = []


def _unit(index: int, edu: _Edu) -> Unit:
    speaker = _ROLES.get(edu.speaker.strip().casefold(), edu.speaker)
    moves = read_moves(edu.text) if speaker == BUILDER else []
    if moves:
        return Unit(unit_id(index), float(index), BUILDER, spell_moves(moves), moves=(None,) * len(moves))
    return Unit(unit_id(index), float(index), speaker, edu.text)


def _links(dialogue: _Dialogue, file: str, place: str) -> tuple[Link, ...]:
    links = {}
    for number, relation in enumerate(dialogue.relations):
        for end in (relation.x, relation.y):
            if not 0 <= end < len(dialogue.edus):
                cause = f"there is no unit {end}. The dialogue has {len(dialogue.edus)}, counted from 0."
                raise InputError(file, cause, f"{place}, relation {number}")
        kind = relation_name(relation.type)
        link = Link(unit_id(relation.x), unit_id(relation.y), kind, "imported", confidence=relation.confidence)
        links[link.key] = link
    return tuple(links.values())


def _refuse_size(units: int, links: int, file: str, name: str) -> None:
    if excess := too_large(units, links):
        raise InputError(file, f"it has {excess}.", f"dialogue {name}")


def read_dialogues(data: bytes, file: str, *, with_links: bool = True) -> list[Dialogue]:
    """The file's graphs, not yet anchored. Ids may repeat: see `distinct_ids`."""
    dialogues = []
    entries = decode_json(data, file, list[_Dialogue]) if with_links else decode_json(data, file, list[_Units])
    for entry in entries:
        name = str(entry.id).strip()
        _refuse_size(len(entry.edus), len(getattr(entry, "relations", ())), file, name)
        units = tuple(_unit(index, edu) for index, edu in enumerate(entry.edus))
        links = _links(entry, file, f"dialogue {name}") if isinstance(entry, _Dialogue) else ()
        dialogues.append(Dialogue(name, Graph(units, links)))
    return dialogues


def refuse_cycles(dialogues: Iterable[Dialogue], file: str) -> None:
    """Scoring accepts another parser's cycles. Importing does not."""
    for dialogue in dialogues:
        _refuse_size(len(dialogue.graph.units), len(dialogue.graph.links), file, dialogue.id)
        if cycle := find_cycle(dialogue.graph.links, dialogue.graph.groups):
            index = {unit.id: str(number) for number, unit in enumerate(dialogue.graph.units)}
            path = " → ".join(index.get(name, "a group") for name in cycle)
            raise InputError(file, f"the links form a cycle through units {path}.", f"dialogue {dialogue.id}")


def distinct_ids(dialogues: Iterable[Dialogue]) -> list[Dialogue]:
    """Repeated ids told apart by position: `pilot`, `pilot#2`, `pilot#3`."""
    seen: Counter[str] = Counter()
    renamed = []
    for dialogue in dialogues:
        seen[dialogue.id] += 1
        count = seen[dialogue.id]
        renamed.append(dialogue if count == 1 else Dialogue(f"{dialogue.id}#{count}", dialogue.graph))
    return renamed


def _codes(unit: Unit) -> str | None:
    return code_moves(read_moves(unit.text)) if unit.is_action else None


def _pieces(dialogues: Iterable[Dialogue], *, codes: bool) -> Iterator[bytes]:
    """With `codes`, each move is five characters.

    An id such as `pilot#2` is written `pilot` when its position says the rest, which undoes `distinct_ids`.
    """
    seen: Counter[str] = Counter()
    for number, dialogue in enumerate(dialogues):
        stem, _, count = dialogue.id.rpartition("#")
        name = stem if seen[stem] and count == str(seen[stem] + 1) else dialogue.id
        seen[name] += 1
        graph = flatten(dialogue.graph)
        index = {unit.id: place for place, unit in enumerate(graph.units)}
        edus = [_Edu(unit.speaker, (codes and _codes(unit)) or unit.text) for unit in graph.units]
        relations = [
            _Relation(index[link.source], index[link.target], link.type, link.confidence) for link in graph.links
        ]
        alone = msgspec.json.format(msgspec.json.encode([_Dialogue(name, edus, relations)]), indent=1)
        yield (b"," if number else b"[") + alone.removeprefix(b"[").removesuffix(b"\n]")
    yield b"\n]\n" if seen else b"[]\n"


def write_dialogues(dialogues: Iterable[Dialogue], *, codes: bool = False) -> bytes:
    return b"".join(_pieces(dialogues, codes=codes))


def _writer(label: str, description: str, *, codes: bool) -> Writer:
    def write(dialogues: Sequence[Dialogue], options: Options) -> Files:
        return ((f"{options.name}.json", piece) for piece in _pieces(dialogues, codes=codes))

    def losses(graph: Graph) -> Losses:
        found = common_losses(graph) + group_losses(graph)
        for unit in graph.units:
            misread = not unit.is_action and _unit(0, _Edu(unit.speaker, unit.text)).is_action
            found["that the Builder said, and did not do, a text that spells moves"] += misread
            uncoded = codes and unit.is_action and not _codes(unit)
            found["the five-character spelling of units that move outside its range, which stay in words"] += uncoded
        return found

    return Writer(label, description, write, losses)


WORDS = _writer("Dialogue JSON", "The MSDC's format, with moves as “place red 0 1 2”.", codes=False)
CODES = _writer("Dialogue JSON, coded moves", "The same, with moves as “1rh1r”, for BERTLine.", codes=True)
