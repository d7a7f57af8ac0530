"""Which corpus an import's files go to, and what changes in it. Nothing here writes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count

from msgspec.structs import fields, replace

from annotator.accounts.models import Project
from annotator.corpus.games import build_corpus
from annotator.corpus.models import Corpus
from annotator.errors import UserError
from annotator.formats.casting import with_parts
from annotator.formats.corpora import MDC, Profile
from annotator.formats.game_names import MSDC_ID
from annotator.formats.material import Material
from annotator.library.casting import Troupe
from annotator.sdrt.graph import Dialogue, Unit
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER
from annotator.spelling import caseless
from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.game import ARCHITECT, BUILDER, Event, Message

_LETTER = r"[^\W\d_]"
_PARTS = "train(ing)?|dev|val(id(ation)?)?|test|data"
_PART = re.compile(rf"(?<!{_LETTER})({_PARTS})(?!{_LETTER})[\W\d_]*", re.IGNORECASE)
_OTHERS = "Other dialogues"
_MSDC_SPEAKERS = {ARCHITECT, BUILDER, UNKNOWN_SPEAKER}
_OF_A_WORLD = {
    "low": "bounds",
    "high": "bounds",
    "colours": "colours",
    "movable": "whether targets may be moved",
    "north": "compass",
}


def corpus_name_of(file: str) -> str:
    """A graph file's name without its split. GLOZZ has a file for each dialogue, so gives none."""
    stem, _, ending = re.sub(r" \(\w+\)$", "", file).rpartition(".")
    name = "" if ending.lower() in ("aa", "ac") else _PART.sub("", stem or ending)
    return " ".join(name.split()).strip(" ._+-")[:80] or _OTHERS


def has_moves(events: Iterable[Event]) -> bool:
    return not all(isinstance(event, Message) for event in events)


def is_usual(said: Iterable[Unit | Event]) -> bool:
    """Whether its speakers could be the MDC's."""
    speakers = {each.speaker for each in said if isinstance(each, Unit | Message)}
    return not speakers or bool(speakers & _MSDC_SPEAKERS)


def is_like_the_msdc(dialogue: Dialogue) -> bool:
    return MSDC_ID.fullmatch(dialogue.id) is not None and is_usual(dialogue.graph.units)


def free_name(wanted: str, is_taken: Callable[[str], bool]) -> str:
    numbered = (f"{wanted[:90]} ({number})" for number in count(2))
    return next(name for name in chain([wanted], numbered) if not is_taken(name))


def _difference(old: Arena | None, new: Arena | None) -> str:
    if old is None:
        return "has no world, but these files have one"
    if new is None:
        return "has a world, unlike these files"
    names = (field.name for field in fields(Arena))
    changed = (_OF_A_WORLD[name] for name in names if getattr(old, name) != getattr(new, name))
    return f"has another world than these files (see: {', '.join(dict.fromkeys(changed))})"


class Sorter:
    """A corpus is known by its key. A row for a new one is made when something first needs it."""

    def __init__(self, project: Project, material: Material) -> None:
        self._material = material
        casting = material.casting
        self.corpora = {corpus.key: corpus for corpus in project.corpora.all()}
        self._settled: set[str] = set()
        self.notes: list[str] = []
        # A reader that makes a corpus has used the name, which then says nothing of other files.
        self.cast = "" if material.corpora else casting.corpus.strip()
        self.troupes: dict[str, Troupe] = {}  # by key, once the plan has found them

    def _called(self, name: str) -> Corpus | None:
        same = (each for each in self.corpora.values() if caseless(each.name) == caseless(name))
        return next(same, None)

    def described(self, key: str) -> Profile:
        """A reader's. Whoever imports may name a corpus that exists, as it is called today."""
        profile = self._material.corpora[key]
        is_cast = caseless(profile.name) == caseless(self._material.casting.corpus)
        if is_cast and (corpus := self._called(profile.name)):
            return replace(profile, key=corpus.key)
        return profile

    def _undescribed(self, name: str, *, has_world: bool) -> Profile:
        key = name.casefold()[:80]
        if corpus := (self._called(name) if self.cast else None) or self.corpora.get(key):
            if corpus.arena is None and has_world:
                return self._undescribed(f"{name[:66]} with moves", has_world=True)
            return corpus.profile
        return MDC if key == MDC.key else Profile(key, name[:100], MDC_ARENA if has_world else None)

    @cached_property
    def home(self) -> Profile:
        """Of logs, transcripts, targets and lists of splits, which are in the MDC's formats."""
        if not self.cast:
            return self.corpora[MDC.key].profile if MDC.key in self.corpora else MDC
        material = self._material
        has_world = bool(material.targets) or self.cast.casefold() in self._with_moves
        profile = self._undescribed(self.cast, has_world=has_world)
        return replace(profile, arena=MDC_ARENA) if material.targets else profile

    @cached_property
    def _with_moves(self) -> set[str]:
        """The names, in small letters, of the corpora whose files here hold moves."""
        material = self._material
        found = {
            self.cast or corpus_name_of(file)
            for file, dialogue in material.dialogues
            if any(unit.is_action for unit in dialogue.graph.units)
            and (self.cast or not is_like_the_msdc(dialogue))
        }
        games = chain(material.logs.values(), material.transcripts.values())
        if any(has_moves(events) and (self.cast or not is_usual(events)) for events in games):
            found.add(self.cast or _OTHERS)
        return {name.casefold() for name in found}

    def _other(self, name: str) -> Profile:
        return self._undescribed(name, has_world=name.casefold() in self._with_moves)

    def of_events(self, events: Sequence[Event]) -> Profile:
        """A log's or a transcript's, if no game that is known fits it."""
        return self.home if self.cast or is_usual(events) else self._other(_OTHERS)

    def of_dialogue(self, file: str, dialogue: Dialogue) -> Profile:
        """If no game that is known fits it."""
        is_home = self.cast or is_like_the_msdc(dialogue)
        return self.home if is_home else self._other(corpus_name_of(file))

    def in_roles(
        self, key: str, events: Callable[[], Sequence[Event]]
    ) -> Callable[[], Sequence[Event]]:
        """A game's events, with the roles that this import gives in the corpus of that key."""
        troupe = self.troupes.get(key)
        return (lambda: with_parts(events(), troupe.parts)) if troupe else events

    def rows(self, profile: Profile) -> Iterator[Corpus]:
        """A row under a key that is taken holds what changes in that corpus."""
        if (troupe := self.troupes.get(profile.key)) and profile.key != MDC.key:
            profile = replace(profile, roles=troupe.roles)
        old = self.corpora.get(profile.key)
        if old and old.demo_id:
            raise UserError("These games are the demo's. Remove the demo to import them.")
        known = old.profile if old else MDC if profile.key == MDC.key else profile
        if known.arena != profile.arena:
            raise UserError(
                f"The corpus “{known.name}” {_difference(known.arena, profile.arena)}. "
                "A corpus's world cannot change, so import them as a corpus with another name."
            )
        if profile.key in self._settled:
            return
        self._settled.add(profile.key)
        if old is None:
            name = free_name(profile.name, lambda name: self._called(name) is not None)
            self.corpora[profile.key] = build_corpus(replace(profile, name=name))
            if profile.key != MDC.key:
                self.notes.append(f"New corpus: {name}.")
            yield self.corpora[profile.key]
            return
        language = profile.language or old.language
        new = replace(
            profile, name=old.name, language=language, credit=profile.credit or old.credit
        )
        if new != known:
            self.notes.append(f"The corpus {old.name} now has these files' roles and description.")
            yield build_corpus(new)
