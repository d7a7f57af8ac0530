"""Relation sets, which are data. A project starts with the MSDC's sixteen types."""

import re
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

Kinds = Literal["speech-speech", "speech-action", "action-speech", "action-action"]


class Relation(msgspec.Struct, frozen=True):
    name: str  # as files spell it
    label: str  # as pages show it
    key: str  # the letter that chooses it in the editor
    colour: str
    guidance: str = ""
    example: tuple[str, str] | None = None  # a source and a target
    aliases: tuple[str, ...] = ()
    kinds: tuple[Kinds, ...] = ()  # of source and target; others get a warning, unless this is empty


@cache
def default_relations() -> tuple[Relation, ...]:
    return msgspec.json.decode(files(__package__).joinpath("relations.json").read_bytes(), type=tuple[Relation, ...])


def _fold(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


@cache
def _spellings() -> dict[str, str]:
    return {_fold(name): r.name for r in default_relations() for name in (r.name, r.label, *r.aliases)}


def canonical_relation(name: str) -> str:
    """The MSDC's spelling of a type, whatever its case and separators. Other types stay as they are."""
    return _spellings().get(_fold(name), name.strip())
