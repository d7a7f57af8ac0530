"""Making graphs of the dialogues that a file holds."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from annotator.errors import InputError
from annotator.formats.dialogue_json.keys import id_key, keys_like, links_key, value_of
from annotator.formats.dialogue_json.labels import foreign_fields, read_labels
from annotator.formats.dialogue_json.layout import Found, find_dialogues, is_dialogue
from annotator.formats.dialogue_json.notations import LINK_FIELDS, LINKS, usual_links
from annotator.formats.dialogue_json.shapes import Edu, Entry, Relation
from annotator.formats.files import File, unpacked
from annotator.formats.game_names import usual_name
from annotator.formats.graphs import note_joined_signs, refuse_size
from annotator.formats.loose_json import as_shape
from annotator.formats.material import Material, Wanted
from annotator.limits import MAX_LABEL, MAX_NAME
from annotator.notes import note
from annotator.sdrt.graph import Dialogue, Graph, Link, unit_id
from annotator.spelling import fold
from annotator.wording import counted

_MOST_FIELDS = 20  # that are listed as left out


def _numbered(names: Iterable[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}#{seen[name]}"


def distinct_ids(dialogues: Iterable[Dialogue]) -> list[Dialogue]:
    """Repeated ids told apart by position: `pilot`, `pilot#2`, `pilot#3`."""
    given = list(dialogues)
    names = _numbered(dialogue.id for dialogue in given)
    return [Dialogue(name, each.graph) for name, each in zip(names, given, strict=True)]


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


class _Source:
    """One file, with the choices that hold for all its dialogues."""

    def __init__(self, data: bytes, file: str, wanted: Wanted) -> None:
        self.file = file
        self.left_out: Counter[str] = Counter()
        self.moves: list[str] = []  # as the action units spell them
        outside: Counter[str] = Counter()
        self.found = find_dialogues(data, file, outside)
        self._leave_out("the file", outside.elements())
        entries = _objects([each.value for each in self.found])
        self._id_key = id_key(entries, file)
        self._links_key = LINKS if wanted == "units" else links_key(entries, file, wanted)
        self._with_links = wanted != "units"

    def _leave_out(self, owner: str, keys: Iterable[str]) -> None:
        for key in keys:
            what = f"the field “{key[:MAX_LABEL]}” of {owner}"
            is_listed = what in self.left_out or len(self.left_out) < _MOST_FIELDS
            self.left_out[what if is_listed else "further fields"] += 1

    def given_id(self, found: Found) -> Any:
        """None if it has none."""
        own = value_of(found.value, self._id_key) if isinstance(found.value, dict) else None
        own = int(own) if isinstance(own, float) and own.is_integer() else own
        return (found.key or None) if own is None or not str(own).strip() else own

    def _with_usual_keys(self, value: dict[str, Any], name: object) -> dict[str, Any]:
        usual = dict(value)
        for key in keys_like(value, self._id_key) + keys_like(value, LINKS):
            del usual[key]
        keys = keys_like(value, self._links_key) if self._with_links else []
        if len(keys) > 1:
            cause = f"two keys, such as {keys[0]!r}, both mean {self._links_key!r}. Keep one."
            raise InputError(self.file, cause)
        links = None
        for key in keys:
            links, notation = usual_links(usual.pop(key, value[key]))
            if isinstance(links, str):
                cause = f"its “{key}” is a text that is not all links of the form TYPE(x,y)."
                raise InputError(self.file, cause)
            if notation:
                note(f"{self.file}: links were read {notation}.", "notation")
        return usual | {"id": name, LINKS: [] if links is None else links}

    def _mend(self, entry: Any) -> None:
        """Its keys are spelt right by now, so any others are unknown."""
        if not isinstance(entry, dict):
            return
        self._leave_out("dialogues", (key for key in entry if key not in Entry.__struct_fields__))
        for edu in _objects(entry.get("edus")):
            self._leave_out("units", (key for key in edu if key not in Edu.__struct_fields__))
            for key in foreign_fields(edu):
                if edu.pop(key):
                    self._leave_out("units", [key])
        for link in _objects(entry[LINKS]):
            for key in [key for key in link if key not in Relation.__struct_fields__]:
                usual = LINK_FIELDS.get(fold(key))
                if usual and usual not in link:
                    link[usual] = link[key]
                    note(f"{self.file}: a link’s “{key}” was read as its “{usual}”.", "link fields")
                else:
                    self._leave_out("links", [key])

    def entry(self, found: Found, name: object) -> Entry:
        value = found.value
        value = self._with_usual_keys(value, name) if isinstance(value, dict) else value
        try:
            return as_shape(value, self.file, Entry, self._mend, found.path)
        except InputError as error:
            place = error.place.replace(f"{found.path}.{LINKS}", f"{found.path}.{self._links_key}")
            raise InputError(self.file, error.cause, place) from None

    def graph(self, entry: Entry, name: str) -> Graph:
        size = len(entry.edus)
        refuse_size(size, len(entry.relations), self.file, name)
        links = []
        for number, relation in enumerate(entry.relations):
            for end in (relation.x, relation.y):
                if not 0 <= end < size:
                    cause = f"there is no unit {end}. The dialogue has {size}, counted from 0."
                    raise InputError(self.file, cause, f"relation {number}")
            ends = unit_id(relation.x), unit_id(relation.y)
            links.append(Link(*ends, relation.type, "imported", confidence=relation.confidence))
        units = tuple(edu.unit(index) for index, edu in enumerate(entry.edus))
        for number, (edu, unit) in enumerate(zip(entry.edus, units, strict=True)):
            if unit.is_action:
                self.moves.append(edu.text)
            elif edu.is_action:
                cause = "it has “is_action”, but its text spells no moves, so it was read as speech"
                note(f"{self.file}, dialogue {name}, unit {number}: {cause}.", "moves")
        return Graph(units, tuple(links), labels=read_labels(entry.edus, units, self.file))


def add_dialogues(
    material: Material, file: File, data: bytes, *, numbers_repeats: bool = True
) -> None:
    source = _Source(data, str(file.path), material.wanted)
    given = [source.given_id(found) for found in source.found]
    stem = file.path.stem[:MAX_LABEL]
    ids = [f"{stem}-{number}" if own is None else own for number, own in enumerate(given, 1)]
    names = [usual_name(str(each))[:MAX_NAME] for each in ids]
    named = zip(names, given, source.found, strict=True)
    if unnamed := [name for name, own, found in named if own is None and is_dialogue(found.value)]:
        material.unnamed.update(unnamed)
        how = f"named by position, as in {unnamed[0]}"
        note(f"{file.path}: {counted(len(unnamed), 'dialogue')} with no id, {how}.", "ids")
    shown = _numbered(names) if numbers_repeats else names
    for found, own, name in zip(source.found, ids, shown, strict=True):
        with material.document(file, "dialogue", name):
            entry = source.entry(found, own)
            material.add_graph(file, Dialogue(name, source.graph(entry, name)), found.part)
    material.leave_out(file, source.left_out)
    note_joined_signs(source.moves, source.file)


def read_into(
    material: Material, data: bytes, file: str, *, numbers_repeats: bool = True
) -> list[Dialogue]:
    """Read one file that must be dialogue JSON, whatever its name, into an empty material."""
    data, file = unpacked(data, file)
    alone = File(PurePosixPath(file), lambda: data, chosen=True)
    add_dialogues(material, alone, data, numbers_repeats=numbers_repeats)
    material.finish()
    return [dialogue for _, dialogue in material.dialogues]


def read_dialogues(data: bytes, file: str, *, with_links: bool = True) -> list[Dialogue]:
    """All the file's graphs, not yet anchored. Ids may repeat: see `distinct_ids`."""
    material = Material(strict=True, allows_cycles=True, wanted="gold" if with_links else "units")
    return read_into(material, data, file, numbers_repeats=False)


def has_coded_moves(data: bytes, file: str) -> bool:
    """Whether every action unit of the file has the five-character spelling."""
    source = _Source(*unpacked(data, file), "units")
    edus: list[Edu] = []
    for found in source.found:
        with suppress(InputError):  # a dialogue that is refused has no say
            edus += source.entry(found, 0).edus
    return all(edu.text.strip()[0].isdigit() for edu in edus if edu.unit().is_action)
