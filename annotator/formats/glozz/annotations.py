"""An `.aa` file as a graph."""

import re
from collections import Counter
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import starmap
from xml.etree.ElementTree import Element

from annotator.errors import InputError
from annotator.formats.decoding import decode_text, decode_xml, whole_number
from annotator.formats.game_names import speaker_name
from annotator.formats.glozz.text import (
    GROUP_FEATURE,
    MOVER,
    ROLE_FEATURE,
    SEGMENT,
    hashcode,
    java_chars,
    java_slice,
    originals,
)
from annotator.formats.graphs import make_unit
from annotator.formats.transcript import read_move_line
from annotator.limits import MAX_LABEL
from annotator.sdrt.graph import Graph, Group, Link, Unit, unit_id
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER
from annotator.spelling import fold, spelt_as, whole
from annotator.world.game import BUILDER, Pick, Place

Schemas = dict[str, list[str]]  # the members of each

_TURN = re.compile(r"\s*[\d.]+ : (.*?) : ")
_PLAYER = re.compile(r"(Architect|Builder)_[AB]\d+", re.IGNORECASE)
_OTHER_SEGMENTS = {"ude", "edu", "elementarydiscourseunit"}  # the first is ANNODIS's
# In STAC's units layer, a segment that has been labelled has one of these types instead.
_DIALOGUE_ACTS = {"offer", "counteroffer", "accept", "refusal", "other", "strategiccomment"}


@dataclass(frozen=True)
class _Segment:
    speaker: str
    text: str
    move: Place | Pick | None
    builder: str


def _unit(index: int, run: list[_Segment]) -> Unit:
    first = run[0]
    moves = [each.move for each in run if each.move]
    return make_unit(index, first.speaker, first.text, moves, builder=first.builder)


def _type(element: Element) -> str:
    return element.findtext("characterisation/type", "").strip()


def _is_segment(unit: Element) -> bool:
    kind = fold(_type(unit))
    return kind.endswith(fold(SEGMENT)) or kind in _OTHER_SEGMENTS  # STAC has NonplayerSegment


def _speaker(written: str) -> str:
    player = _PLAYER.fullmatch(written)
    return spelt_as(speaker_name(player[1] if player else written), [MOVER])


def _features(element: Element) -> dict[str, str]:
    features = element.iter("feature")
    return {fold(each.get("name", "")): (each.text or "").strip() for each in features}


def _is_group(schema: Element) -> bool:
    name, value = map(fold, GROUP_FEATURE)
    return fold(_features(schema).get(name, "")) == value


def _id(element: Element) -> str:
    return element.get("id", "").strip()


class Annotations:
    """An `.aa` file, which becomes a graph once its text is found."""

    def __init__(self, data: bytes, file: str) -> None:
        root = decode_xml(data, file).find("annotations")
        if root is None:
            raise InputError(file, "it has no <annotations> element, so it is not a GLOZZ file.")
        self.file = file
        self._root = root
        self._known = {_id(element) for element in root}
        self.left_out: Counter[str] = Counter()

    def check_layer(self) -> None:
        """A corpus may annotate one text several times, and only one layer is its discourse."""
        units = self._root.findall("unit")
        segments = {_id(unit) for unit in units if _is_segment(unit)}
        linked = {_id(term) for term in self._root.iterfind("relation/positioning/term")}
        types = Counter(map(_type, units))
        has_acts = not _DIALOGUE_ACTS.isdisjoint(map(fold, types))
        if units and (not segments or (has_acts and segments.isdisjoint(linked))):
            found = ", ".join(name[:MAX_LABEL] for name, _ in types.most_common(6))
            lack = "no links between its segments" if segments else f"no unit of type {SEGMENT}"
            cause = f"it is another layer than the discourse: it has {lack}, and units of {found}."
            raise InputError(self.file, cause)

    def own_text(self, data: bytes, file: str) -> str | None:
        """The text of an `.ac` file, if it is the annotated one, however it was saved since."""
        metadata = self._root.find("metadata")
        wanted = "" if metadata is None else metadata.get("corpushashcode", "").strip()
        text = decode_text(data, file, keep_line_ends=True)
        if wanted in ("", hashcode(data)):
            return text
        return max(originals(text, wanted), key=self._fit, default=None)

    def _fit(self, text: str) -> int:
        """How many units start at the start of a word."""
        chars = java_chars(f" {text}")
        positions = self._root.iterfind("unit/positioning/start/*")
        starts = (whole(each.get("index", "")) or 0 for each in positions)
        pairs = (java_slice(chars, start, start + 2) for start in starts)
        return sum(pair[:1].isspace() and not pair[1:].isspace() for pair in pairs)

    def _span(self, unit: Element, length: int) -> tuple[int, int]:
        place = f"unit {_id(unit)}"
        first = unit.find("positioning/start/singleposition")
        last = unit.find("positioning/end/singleposition")
        if first is None or last is None:
            raise InputError(self.file, "it lacks its start or its end.", place)
        start, end = (whole_number(each, "index", self.file, place) for each in (first, last))
        if not 0 <= start <= end or (end > length and _is_segment(unit)):
            cause = f"{start} to {end} is not within the text's {length} characters."
            raise InputError(self.file, cause, place)
        return start, end

    def _segments(self, text: str) -> dict[str, _Segment]:
        """The discourse units by id, in the order of the text."""
        chars = java_chars(text)
        spans = {unit: self._span(unit, len(chars) // 2) for unit in self._root.iterfind("unit")}

        def order(unit: Element) -> tuple[int, bool, bool]:
            """A turn comes before the segment that starts with it."""
            return spans[unit][0], _is_segment(unit), fold(_type(unit)) == "turn"

        segments = {}
        turn_speaker = ""
        turn_end = 0
        for unit in sorted(spans, key=order):
            start, end = spans[unit]
            features = _features(unit)
            covered = java_slice(chars, start, end)
            if fold(_type(unit)) in ("paragraph", "turn"):
                prefix = _TURN.match(covered)
                turn_speaker = features.get("emitter") or (prefix[1] if prefix else "")
                turn_end = end
            elif _is_segment(unit):
                inherited = turn_speaker if start < turn_end else ""
                # An empty feature is a speaker who has no name, as some of Molweni's.
                unnamed = features.get("speaker", UNKNOWN_SPEAKER)
                speaker = _speaker(features.get("speaker") or inherited or unnamed)
                move = read_move_line(covered) if speaker in (MOVER, UNKNOWN_SPEAKER) else None
                if _id(unit) in segments:
                    raise InputError(self.file, "another unit has this id.", f"unit {_id(unit)}")
                builder = features.get(fold(ROLE_FEATURE)) or BUILDER
                segments[_id(unit)] = _Segment(speaker, covered, move, builder)
        return segments

    def _references(self, element: Element, *tags: str) -> list[str]:
        names = [_id(part) for part in element.iterfind("positioning/*") if part.tag in tags]
        if missing := next((name for name in names if name not in self._known), None):
            place = f"{element.tag} {_id(element)}"
            raise InputError(self.file, f"there is no annotation {missing}.", place)
        return names

    def _schemas(self) -> Schemas:
        """A schema comes after those within it."""
        members = {}
        for schema in self._root.iterfind("schema"):
            embedded = self._references(schema, "embedded-unit", "embedded-schema")
            members[_id(schema)] = list(dict.fromkeys(embedded))
        try:
            order = list(TopologicalSorter(members).static_order())
        except CycleError as error:
            place = f"schema {error.args[1][0]}"
            raise InputError(self.file, "it contains itself.", place) from None
        return {name: members[name] for name in order if name in members}

    def _relations(self) -> list[tuple[str, str, str]]:
        relations = []
        for relation in self._root.iterfind("relation"):
            ends = self._references(relation, "term")
            kind = _type(relation)
            if len(ends) != 2 or not 0 < len(kind) <= MAX_LABEL:
                place = f"relation {_id(relation)}"
                raise InputError(self.file, "it needs two terms and a type.", place)
            relations.append((ends[0], ends[1], kind))
        return relations

    def _runs(self, unlinked_moves: set[str], schemas: Schemas) -> dict[str, str]:
        """For each move that is squished into a longer action unit, its schema."""
        kept = {_id(each) for each in self._root.iterfind("schema") if _is_group(each)}
        uses = Counter(member for members in schemas.values() for member in members)
        free = {name for name in unlinked_moves if uses[name] == 1}
        return {
            member: name
            for name, members in schemas.items()
            if name not in kept and free.issuperset(members)
            for member in members
        }

    def _links(self, relations: list[tuple[str, str, str]], ids: dict[str, str]) -> list[Link]:
        links = []
        for source, target, kind in relations:
            if source in ids and target in ids:
                links.append(Link(ids[source], ids[target], kind, "imported"))
            else:
                self.left_out["relations that do not join two discourse units"] += 1
        return links

    def graph(self, text: str) -> Graph:
        segments = self._segments(text)
        schemas = self._schemas()
        relations = self._relations()
        moves = {name for name, segment in segments.items() if segment.move}
        linked = {end for relation in relations for end in relation[:2]}
        runs = self._runs(moves - linked, schemas)
        parts: dict[str, list[_Segment]] = {}
        for name, segment in segments.items():
            parts.setdefault(runs.get(name, name), []).append(segment)
        ids = {name: unit_id(index) for index, name in enumerate(parts)}
        units = tuple(starmap(_unit, enumerate(parts.values())))

        groups: list[Group] = []
        for name, members in schemas.items():
            inside = tuple(ids[member] for member in members if member in ids)
            if name not in ids and len(inside) == 1:
                ids[name] = inside[0]
            elif name not in ids and inside:
                ids[name] = f"g{len(groups)}"
                groups.append(Group(ids[name], inside))
        return Graph(units, tuple(self._links(relations, ids)), tuple(groups))
