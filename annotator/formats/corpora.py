"""A corpus and its games, as files that say which corpus they belong to give them."""

from dataclasses import dataclass

from msgspec import Struct

from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.blocks import Block
from annotator.world.game import Event
from annotator.world.roles import MDC_ROLES, Roles


class Profile(Struct, frozen=True):
    """What a corpus says of itself."""

    key: str  # by which files find it, so a corpus that has been renamed still takes its own
    name: str
    arena: Arena | None = None  # None if it is only chat
    roles: Roles = MDC_ROLES
    language: str = ""  # a tag such as `fr`, if it is known
    credit: str = ""


MDC = Profile("mdc", "MDC", MDC_ARENA, language="en")


class GameEntry(Struct, frozen=True):
    corpus: str  # a profile's key
    id: str  # its own within that corpus
    events: list[Event]
    split: str = ""  # if it has none, its target's counts
    start: list[Block] = []
    target: str = ""  # a name, which games may share
    blocks: list[Block] | None = None  # the target's
    labels: dict[str, str] = {}  # what the corpus says of the whole game


@dataclass(frozen=True)
class Casting:
    """What whoever imports says of files that do not describe their corpus."""

    corpus: str = ""  # its name, which is otherwise the file's
    architects: tuple[str, ...] = ()  # speakers
    builders: tuple[str, ...] = ()
