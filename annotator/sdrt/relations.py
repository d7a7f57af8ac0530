"""Relation sets, which are data. A project starts with the MSDC's sixteen types."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec
from msgspec.structs import replace

from annotator.notes import note
from annotator.sdrt.graph import Dialogue, Link
from annotator.spelling import fold
from annotator.wording import series

Kinds = Literal["speech-speech", "speech-action", "action-speech", "action-action"]
_BEYOND_THE_MSDC = ("Background", "Parallel")  # STAC's and Molweni's
# Llamipa's codes come first, and then what other parsers write.
_CODES = {
    "Acknowledgement": ("ACK",),
    "Alternation": ("ALT",),
    "Background": ("BACK",),
    "Clarification_question": ("CLARIFQ", "ClarQ"),
    "Comment": ("COM",),
    "Conditional": ("COND",),
    "Confirmation_question": ("CONFQ",),
    "Continuation": ("CONTIN",),
    "Contrast": ("CONTR",),
    "Correction": ("CORR",),
    "Elaboration": ("ELAB",),
    "Explanation": ("EXPL",),
    "Narration": ("NARR",),
    "Parallel": ("PAR",),
    "Q-Elab": ("QELAB", "Q-Elaboration"),
    "Question-answer_pair": ("QAP", "QA pair"),
    "Result": ("RES",),
    "Sequence": ("SEQ",),
}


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
    known |= {_letters(name): name for name in _BEYOND_THE_MSDC}
    return known | {_letters(code): name for name, codes in _CODES.items() for code in codes}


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

    def note_renamings(self) -> None:
        """Those that differ in more than case and separators come first."""
        pairs = [(written, name) for written, name in self._met.items() if written.strip() != name]
        pairs.sort(key=lambda pair: _letters(pair[0]) == _letters(pair[1]))
        if renamed := [f"“{written.strip()}” as {name}" for written, name in pairs]:
            note(f"Relation types were read under their usual names: {series(renamed)}.", "types")

    def respell(self, dialogue: Dialogue) -> Dialogue:
        links: dict[tuple[str, str, str], Link] = {}
        for link in (replace(link, type=self.spell(link.type)) for link in dialogue.graph.links):
            links[link.key] = link
        return Dialogue(dialogue.id, replace(dialogue.graph, links=tuple(links.values())))
