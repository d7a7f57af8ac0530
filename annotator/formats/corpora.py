"""A corpus and its games, as files that say which corpus they belong to give them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from annotator.sdrt.graph import Graph
from annotator.spelling import composed
from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.blocks import Block
from annotator.world.game import Event
from annotator.world.roles import MDC_ROLES, Roles

# What a game was first read from, which says what may replace it.
Origin = Literal["graph", "transcript", "log", "corpus"]


class Profile(Struct, frozen=True):
    """What a corpus says of itself."""

    key: str  # by which files find it, so a corpus that has been renamed still takes its own
    name: str
    arena: Arena | None = None  # None if it is only chat
    roles: Roles = MDC_ROLES
    language: str = ""  # a tag such as `fr`, if it is known
    credit: str = ""


_MDC_CREDIT = "Minecraft Dialogue Corpus: Narayan-Chen, Jayannavar and Hockenmaier 2019."
MDC = Profile("mdc", "MDC", MDC_ARENA, language="en", credit=_MDC_CREDIT)


def named_profile(name: str) -> Profile:
    """Of a corpus that is known only by a name."""
    name = " ".join(composed(name).split())[:100] or "Chat"
    return Profile(name.casefold()[:80], name)


class TargetEntry(Struct, frozen=True):
    corpus: str  # a profile's key
    name: str
    split: str = ""
    blocks: list[Block] | None = None  # None if only its name is known


class GameEntry(Struct, frozen=True):
    corpus: str  # a profile's key
    id: str  # its own within that corpus
    events: list[Event]
    split: str = ""  # if it has none, its target's counts
    start: list[Block] = []
    target: str = ""  # a name, which games may share
    blocks: list[Block] | None = None  # the target's
    labels: dict[str, str] = {}  # what the corpus says of the whole game
    origin: Origin = "corpus"
    graph: Graph | None = None  # for writing; a reader adds it to the dialogues


@dataclass(frozen=True)
class Casting:
    """What whoever imports says of files that do not describe their corpus."""

    corpus: str = ""  # its name, which is otherwise the file's
    architects: tuple[str, ...] = ()  # speakers
    builders: tuple[str, ...] = ()
    is_whole: bool = False  # nobody else has a role, whatever their name

    @classmethod
    def of(cls, corpus: str, architects: Iterable[str], builders: Iterable[str]) -> "Casting":
        """From a command's flags or a request's fields, of which a blank one is not given."""
        named = (tuple(filter(str.strip, names)) for names in (architects, builders))
        return cls(" ".join(corpus.split()), next(named), next(named))
