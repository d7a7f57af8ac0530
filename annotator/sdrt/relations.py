"""Relation sets, which are data. A project starts with the MSDC's sixteen types."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec
from msgspec.structs import replace

from annotator.sdrt.graph import Dialogue, Link
from annotator.spelling import fold

Kinds = Literal["speech-speech", "speech-action", "action-speech", "action-action"]
_BEYOND_THE_MSDC = ("Background", "Parallel")  # STAC's and Molweni's


class Relation(msgspec.Struct, frozen=True):
    name: str  # as files spell it
    label: str  # as pages show it
    key: str  # the letter that chooses it in the editor
    colour: str
    guidance: str = ""
    example: tuple[str, str] | None = None  # a source and a target
    aliases: tuple[str, ...] = ()
    kinds: tuple[Kinds, ...] = ()  # of source and target; if any are given, others get a warning


@cache
def default_relations() -> tuple[Relation, ...]:
    data = files(__package__).joinpath("relations.json").read_bytes()
    return msgspec.json.decode(data, type=tuple[Relation, ...])


def _letters(name: str) -> str:
    return re.sub(r"\W+", "", fold(name))


@cache
def _spellings() -> dict[str, str]:
    known = {
        _letters(name): r.name
        for r in default_relations()
        for name in (r.name, r.label, *r.aliases)
    }
    return known | {_letters(name): name for name in _BEYOND_THE_MSDC}


def canonical_relation(name: str) -> str:
    """The corpora's spelling of a type, whatever its case and separators. Other types stay."""
    return _spellings().get(_letters(name), name.strip())


class RelationNames:
    """Gives each type one spelling: that of `known`, such as a project's, or the first it meets."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._met = {name: name for name in known}
        self._first = {fold(canonical_relation(name)): name for name in reversed(self._met)}

    def spell(self, written: str) -> str:
        if written not in self._met:
            name = canonical_relation(written)
            self._met[written] = self._first.setdefault(fold(name) or name, name)
        return self._met[written]

    def respell(self, dialogue: Dialogue) -> Dialogue:
        links: dict[tuple[str, str, str], Link] = {}
        for link in (replace(link, type=self.spell(link.type)) for link in dialogue.graph.links):
            links[link.key] = link
        return Dialogue(dialogue.id, replace(dialogue.graph, links=tuple(links.values())))
