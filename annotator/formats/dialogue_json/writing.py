"""Writing graphs as one list of dialogues."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

import msgspec

from annotator.formats.dialogue_json.labels import write_labels
from annotator.formats.dialogue_json.shapes import Edu, Entry, Relation
from annotator.formats.writing import Files, Losses, Options, Writer, flatten
from annotator.sdrt.graph import Dialogue, Graph, Unit
from annotator.sdrt.moves import code_moves, read_moves

_MISREAD = "that the Builder said, and did not do, a text that spells moves"
_UNCODED = "the five-character spelling of units that move outside its range, which stay in words"


def _codes(unit: Unit) -> str | None:
    return code_moves(read_moves(unit.text)) if unit.is_action else None


def _edu(unit: Unit, *, codes: bool) -> Edu:
    """With `codes`, each move is five characters."""
    text = (codes and _codes(unit)) or unit.text
    needs_mark = unit.is_action and not Edu(unit.speaker, text).unit().is_action
    return Edu(unit.speaker, text, needs_mark or None)


def _entry(name: str, graph: Graph, multiple: Collection[str], *, codes: bool) -> Entry:
    index = {unit.id: place for place, unit in enumerate(graph.units)}
    labels = defaultdict(list)
    for label in graph.labels:
        labels[label.unit].append(label)
    edus = [
        write_labels(_edu(unit, codes=codes), labels[unit.id], multiple) for unit in graph.units
    ]
    relations = []
    for link in graph.links:
        ends = index[link.source], index[link.target]
        relations.append(Relation(*ends, link.type, link.own_confidence))
    return Entry(name, edus, relations)


def _pieces(
    dialogues: Iterable[Dialogue], multiple: Collection[str] = (), *, codes: bool
) -> Iterator[bytes]:
    """Undoes `distinct_ids`: `pilot#2` is written `pilot` when its position says the rest."""
    seen: Counter[str] = Counter()
    for number, dialogue in enumerate(dialogues):
        stem, _, count = dialogue.id.rpartition("#")
        name = stem if seen[stem] and count == str(seen[stem] + 1) else dialogue.id
        seen[name] += 1
        entry = _entry(name, flatten(dialogue.graph), multiple, codes=codes)
        alone = msgspec.json.format(msgspec.json.encode([entry]), indent=1)
        yield (b"," if number else b"[") + alone.removeprefix(b"[").removesuffix(b"\n]")
    yield b"\n]\n" if seen else b"[]\n"


def write_dialogues(dialogues: Iterable[Dialogue], *, codes: bool = False) -> bytes:
    return b"".join(_pieces(dialogues, codes=codes))


def _writer(label: str, description: str, *, codes: bool) -> Writer:
    def write(dialogues: Sequence[Dialogue], options: Options) -> Files:
        pieces = _pieces(dialogues, options.multiple, codes=codes)
        return ((f"{options.name}.json", piece) for piece in pieces)

    def losses(graph: Graph) -> Losses:
        speech = [Edu(unit.speaker, unit.text) for unit in graph.units if not unit.is_action]
        misread = sum(edu.unit().is_action for edu in speech)
        uncoded = sum(unit.is_action and not _codes(unit) for unit in graph.units) if codes else 0
        return Counter({_MISREAD: misread, _UNCODED: uncoded})

    return Writer(label, description, write, losses, {"confidence", "labels"})


_IN_WORDS = "The MSDC's format, with moves as “place red 0 1 2”."
_IN_CODES = "The same, with moves as “1rh1r”, for BERTLine."
WRITERS = {
    "json": _writer("Dialogue JSON", _IN_WORDS, codes=False),
    "json-codes": _writer("Dialogue JSON, coded moves", _IN_CODES, codes=True),
}
