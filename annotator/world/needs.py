"""What a model needs of a game, and why a corpus does not give it that."""

from collections.abc import Iterator
from dataclasses import dataclass

from annotator.wording import counted, listed, series
from annotator.world.arena import MDC_ARENA, Arena


def _region(arena: Arena) -> str:
    return f"{' × '.join(map(str, arena.sides))} blocks from {arena.low}"


def _placing(arena: Arena) -> str:
    """It does not speak of the target, which a Builder never sees."""
    return "may stand anywhere" if arena.movable else "have fixed places"


def _stocks(arena: Arena) -> dict[str, int | None]:
    return {paint.name: paint.stock for paint in arena.colours}


def _differences(known: Arena, given: Arena) -> Iterator[str]:
    """The order and shades of the colours, and a compass, make no difference to a model."""
    if (known.low, known.high) != (given.low, given.high):
        yield f"it knows only a world of {_region(known)}, and this one has {_region(given)}"
    if unknown := [name for name in given.names if name not in known.names]:
        yield f"it does not know {listed(unknown, 4)} blocks"
    if lacking := [name for name in known.names if name not in given.names]:
        yield f"it needs {listed(lacking, 4)} blocks"
    if known.movable != given.movable:
        yield f"it was made for structures that {_placing(known)}, and these {_placing(given)}"
    if _stocks(known) != _stocks(given):
        yield "it counts on another number of blocks of each colour"


def is_language(tag: str, wanted: str) -> bool:
    """`en-GB` is `en`. A corpus that names no language may be in any."""
    return not tag or tag.lower().partition("-")[0] == wanted.lower().partition("-")[0]


@dataclass(frozen=True, kw_only=True)
class Needs:
    """With nothing given, it works for any game."""

    world: Arena | bool = False  # the one that it knows, or True for any
    target: bool = False
    empty_start: bool = False
    poses: bool = False  # where the Builder stands and looks
    languages: tuple[str, ...] = ()  # tags such as `en`

    def obstacle(self, arena: Arena | None, language: str) -> str:
        """Why it knows no game of such a corpus, or nothing. Single games may lack more."""
        if arena is None and (self.world or self.target or self.poses):
            return "it needs a world, and this corpus is only chat"
        known = self.world
        if arena and isinstance(known, Arena) and (first := next(_differences(known, arena), "")):
            return first
        if self.languages and not any(is_language(language, each) for each in self.languages):
            return f"it knows only the language {self._languages}, and not “{language}”"
        return ""

    @property
    def _languages(self) -> str:
        return " or ".join(f"“{tag}”" for tag in self.languages)

    @property
    def _world(self) -> str:
        known = self.world
        if not isinstance(known, Arena):
            return "any world" if known or self.target or self.poses else "any world or none"
        whose = "the MDC’s world" if known == MDC_ARENA else "one world"
        colours = counted(len(known.colours), "colour")
        return f"{whose} ({_region(known)}, {colours}, and structures that {_placing(known)})"

    def __str__(self) -> str:
        wanted = {
            "a target": self.target,
            "an empty start": self.empty_start,
            "the Builder’s poses": self.poses,
        }
        needed = series([name for name, is_needed in wanted.items() if is_needed])
        language = f"the language {self._languages}" if self.languages else "any language"
        games = f" It needs games with {needed}." if needed else ""
        return f"It knows {self._world}, in {language}.{games}"


# Of the models that were made for the MDC.
MDC_NEEDS = Needs(world=MDC_ARENA, target=True, languages=("en",))
