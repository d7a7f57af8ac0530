"""The MSDC's dialogue JSON.

`[{"id", "edus": [{"speaker", "text"}], "relations": [{"x", "y", "type"}]}]`
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from annotator.errors import InputError
from annotator.formats.files import File
from annotator.formats.format import Format, Reader
from annotator.formats.game_names import OTHER_JSON, speaker_name, usual_name
from annotator.formats.graphs import make_unit, refuse_size
from annotator.formats.loose_json import as_shape, read_json
from annotator.formats.material import Material
from annotator.formats.writing import Files, Losses, Options, Writer, flatten
from annotator.limits import MAX_LABEL, MAX_NAME
from annotator.sdrt.graph import Dialogue, Graph, Link, Unit, unit_id
from annotator.sdrt.moves import code_moves, read_moves
from annotator.sdrt.relations import canonical_relation
from annotator.world.game import BUILDER

_MISREAD = "that the Builder said, and did not do, a text that spells moves"
_UNCODED = "the five-character spelling of units that move outside its range, which stay in words"


class _Edu(Struct):
    speaker: str
    text: str


class _Relation(Struct, omit_defaults=True):
    x: int
    y: int
    type: Annotated[str, Meta(pattern=r"\S", max_length=MAX_LABEL)]
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None


class _Named(Struct):
    id: Annotated[str, Meta(pattern=r"\S", max_length=MAX_NAME)] | int


class _Units(_Named):
    edus: list[_Edu]


class _Dialogue(_Units):
    relations: list[_Relation] = []


def _unit(index: int, edu: _Edu) -> Unit:
    speaker = speaker_name(edu.speaker)
    return make_unit(index, speaker, edu.text, read_moves(edu.text) if speaker == BUILDER else ())


def _links(dialogue: _Dialogue, file: str) -> tuple[Link, ...]:
    links = {}
    size = len(dialogue.edus)
    for number, relation in enumerate(dialogue.relations):
        for end in (relation.x, relation.y):
            if not 0 <= end < size:
                cause = f"there is no unit {end}. The dialogue has {size}, counted from 0."
                raise InputError(file, cause, f"relation {number}")
        ends = unit_id(relation.x), unit_id(relation.y)
        kind = canonical_relation(relation.type)
        link = Link(*ends, kind, "imported", confidence=relation.confidence)
        links[link.key] = link
    return tuple(links.values())


def _graph(entry: _Units, file: str, name: str) -> Graph:
    refuse_size(len(entry.edus), len(getattr(entry, "relations", ())), file, name)
    units = tuple(_unit(index, edu) for index, edu in enumerate(entry.edus))
    return Graph(units, _links(entry, file) if isinstance(entry, _Dialogue) else ())


def read_dialogues(data: bytes, file: str, *, with_links: bool = True) -> list[Dialogue]:
    """The file's graphs, not yet anchored. Ids may repeat: see `distinct_ids`."""
    dialogues = []
    shape: type[Sequence[_Units]] = list[_Dialogue] if with_links else list[_Units]
    for entry in read_json(data, file, shape):
        name = usual_name(str(entry.id))
        try:
            dialogues.append(Dialogue(name, _graph(entry, file, name)))
        except InputError as error:
            raise InputError(file, error.cause, f"dialogue {name}, {error.place}") from None
    return dialogues


def has_coded_moves(data: bytes, file: str) -> bool:
    """Whether every action unit of the file has the five-character spelling."""
    edus = (edu for entry in read_json(data, file, list[_Units]) for edu in entry.edus)
    return all(edu.text.strip()[0].isdigit() for edu in edus if _unit(0, edu).is_action)


def distinct_ids(dialogues: Iterable[Dialogue]) -> list[Dialogue]:
    """Repeated ids told apart by position: `pilot`, `pilot#2`, `pilot#3`."""
    seen: Counter[str] = Counter()
    renamed = []
    for dialogue in dialogues:
        seen[dialogue.id] += 1
        count = seen[dialogue.id]
        name = dialogue.id if count == 1 else f"{dialogue.id}#{count}"
        renamed.append(Dialogue(name, dialogue.graph))
    return renamed


def _codes(unit: Unit) -> str | None:
    return code_moves(read_moves(unit.text)) if unit.is_action else None


def _entry(name: str, graph: Graph, *, codes: bool) -> _Dialogue:
    """With `codes`, each move is five characters."""
    index = {unit.id: place for place, unit in enumerate(graph.units)}
    edus = [_Edu(unit.speaker, (codes and _codes(unit)) or unit.text) for unit in graph.units]
    relations = []
    for link in graph.links:
        ends = index[link.source], index[link.target]
        relations.append(_Relation(*ends, link.type, link.own_confidence))
    return _Dialogue(name, edus, relations)


def _pieces(dialogues: Iterable[Dialogue], *, codes: bool) -> Iterator[bytes]:
    """Undoes `distinct_ids`: `pilot#2` is written `pilot` when its position says the rest."""
    seen: Counter[str] = Counter()
    for number, dialogue in enumerate(dialogues):
        stem, _, count = dialogue.id.rpartition("#")
        name = stem if seen[stem] and count == str(seen[stem] + 1) else dialogue.id
        seen[name] += 1
        entry = _entry(name, flatten(dialogue.graph), codes=codes)
        alone = msgspec.json.format(msgspec.json.encode([entry]), indent=1)
        yield (b"," if number else b"[") + alone.removeprefix(b"[").removesuffix(b"\n]")
    yield b"\n]\n" if seen else b"[]\n"


def write_dialogues(dialogues: Iterable[Dialogue], *, codes: bool = False) -> bytes:
    return b"".join(_pieces(dialogues, codes=codes))


def _writer(label: str, description: str, *, codes: bool) -> Writer:
    def write(dialogues: Sequence[Dialogue], options: Options) -> Files:
        return ((f"{options.name}.json", piece) for piece in _pieces(dialogues, codes=codes))

    def losses(graph: Graph) -> Losses:
        speech = [_Edu(unit.speaker, unit.text) for unit in graph.units if not unit.is_action]
        misread = sum(_unit(0, edu).is_action for edu in speech)
        uncoded = sum(unit.is_action and not _codes(unit) for unit in graph.units) if codes else 0
        return Counter({_MISREAD: misread, _UNCODED: uncoded})

    return Writer(label, description, write, losses, {"confidence"})


def _add(material: Material, file: File, data: bytes) -> None:
    path = str(file.path)
    entries = read_json(data, path, list[_Named])
    names = distinct_ids(Dialogue(usual_name(str(entry.id)), Graph()) for entry in entries)
    for number, value in enumerate(read_json(data, path, list[Any])):
        name = names[number].id
        with material.document(file, "dialogue", name):
            entry = as_shape(value, path, _Dialogue, path=f"$[{number}]")
            material.add_graph(file, Dialogue(name, _graph(entry, path, name)))


_IN_WORDS = "The MSDC's format, with moves as “place red 0 1 2”."
_IN_CODES = "The same, with moves as “1rh1r”, for BERTLine."
FORMAT = Format(
    "dialogue JSON",
    ".json, as in the MSDC, STAC and Molweni",
    readers=(
        Reader(OTHER_JSON, _add, mark=r'(?s)\A\s*\[\s*\{.*"\s*edus\s*"'),
        Reader(OTHER_JSON, _add, loose=True),  # which then says what is wrong with the file
    ),
    writers={
        "json": _writer("Dialogue JSON", _IN_WORDS, codes=False),
        "json-codes": _writer("Dialogue JSON, coded moves", _IN_CODES, codes=True),
    },
)
