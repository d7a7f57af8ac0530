"""A file's first line describes the corpus, and each further line a target or a game."""

import io
from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict, replace

from annotator.errors import InputError
from annotator.formats.corpora import GameEntry, Profile, TargetEntry, named_profile
from annotator.formats.decoding import check_texts, decode_text, parse_json
from annotator.formats.files import File
from annotator.formats.game_names import dialogue_id_of
from annotator.formats.material import Material, check_entry, put
from annotator.formats.own_games.checking import (
    checked_blocks,
    checked_event,
    checked_graph,
    shaped,
)
from annotator.formats.own_games.shapes import (
    FARTHEST,
    VERSION,
    GameLine,
    Header,
    Keywords,
    TargetLine,
)
from annotator.formats.split_names import read_split
from annotator.formats.transcript import TOO_LONG
from annotator.limits import MAX_EVENTS, MAX_NAME
from annotator.notes import note
from annotator.sdrt.graph import Dialogue
from annotator.spelling import caseless
from annotator.wording import listed
from annotator.world.game import Message

_ONE_A_LINE = "Each line must be one whole JSON object."


def _lines(data: bytes, file: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, line in enumerate(io.StringIO(decode_text(data, file)), 1):
        if not line.isspace():
            try:
                yield f"line {number}", parse_json(line, file, dict[str, Any])
            except InputError as error:
                raise InputError(file, f"{error.cause} {_ONE_A_LINE}", f"line {number}") from None


def _header(value: dict[str, Any], file: str, place: str) -> Header:
    """The version is checked first, since a later one may have anything else."""
    version = value.get("blocktalk")
    if type(version) is not int or version < 1:
        cause = f'the first line must describe the corpus, with "blocktalk": {VERSION}.'
        raise InputError(file, cause, place)
    if version > VERSION:
        cause = f"it is in version {version} of the game format, and this Blocktalk reads {VERSION}"
        raise InputError(file, f"{cause}. Upgrade Blocktalk to import it.")
    world = value.get("world")
    if isinstance(world, dict) and isinstance(colours := world.get("colours"), list):
        world["colours"] = [{"name": each} if isinstance(each, str) else each for each in colours]
    header: Header = check_texts(shaped(value, Header, file, place), file)
    if cause := _header_fault(header):
        raise InputError(file, cause, place)
    return header


def _header_fault(header: Header) -> str:
    if caseless(header.roles.architect) == caseless(header.roles.builder):
        return "the two roles have the same name."
    if not (arena := header.world):
        return ""
    stocks = (each.stock or 0 for each in arena.colours)
    if max(map(abs, (*arena.low, *arena.high, *stocks))) > FARTHEST:
        return f"no coordinate and no stock can be more than {FARTHEST:,}."
    if untidy := [name for name in arena.names if name != " ".join(name.split())]:
        return f"the colour {listed(untidy[:1])} has stray white space in its name."
    return ""


def _profile(header: Header, given: str) -> Profile:
    """Whoever imports may give the corpus another name, which makes it another corpus."""
    named = named_profile(header.corpus)
    if given and caseless(given) != caseless(header.corpus):
        named = named_profile(given)
    elif header.key:
        named = replace(named, key=header.key)
    return Profile(
        named.key, named.name, header.world, header.roles, header.language, header.credit
    )


class _Source:
    def __init__(self, material: Material, file: File, header: Header) -> None:
        self._material = material
        self._file = file
        self._path = str(file.path)
        self._header = header
        self._targets: set[str] = set()
        self.games = 0
        self.has_architect = False
        profile = _profile(header, material.casting.corpus)
        self._key = profile.key
        material.add_corpus(file, profile)
        for name, entries in asdict(header.keywords or Keywords()).items():
            if entries:
                put(material.lexicons, name, entries, file)

    def add(self, value: dict[str, Any], place: str) -> None:
        if "blocktalk" in value:  # files that were joined repeat it
            if _header(value, self._path, place) != self._header:
                raise InputError(self._path, "a file can describe only one corpus.", place)
        elif "game" in value or "events" in value:
            self.games += 1
            name = str(value.get("game", "with no id"))[:MAX_NAME]
            with self._material.document(self._file, "game", name):
                self._add_game(shaped(value, GameLine, self._path, place))
        elif "target" in value:
            self._add_target(shaped(value, TargetLine, self._path, place), place)
        else:
            raise InputError(self._path, "a line must have a “game” or a “target”.", place)

    def _add_target(self, line: TargetLine, place: str) -> None:
        """Games build on it, so a fault here stops the file."""
        arena = self._header.world
        what = f"the target {line.target}"
        blocks = line.blocks and checked_blocks(line.blocks, arena, self._path, what)
        entry = TargetEntry(
            self._key, line.target, read_split([line.split], self._path, place), blocks
        )
        check_entry(line.target, entry, self._file)
        if self._material.corpus_targets.setdefault(f"{self._key}\n{line.target}", entry) != entry:
            raise InputError(self._path, f"{what} is given twice, and the two differ.", place)
        self._targets.add(line.target)

    def _add_game(self, line: GameLine) -> None:
        path = self._path
        arena = self._header.world
        if len(line.events) > MAX_EVENTS:
            raise InputError(path, TOO_LONG)
        if not line.events and line.source != "graph":
            raise InputError(path, "it has no events.")
        if isinstance(line.target, str) and line.target not in self._targets:
            raise InputError(path, f"no line above it gives its target “{line.target}”.")
        numbered = enumerate(line.events)
        events = [checked_event(each, self._header, path, f"event {n}") for n, each in numbered]
        own = line.target if isinstance(line.target, list) else None
        entry = GameEntry(
            corpus=self._key,
            id=str(line.game).strip(),
            events=events,
            split=read_split([line.split], path),
            start=checked_blocks(line.start, arena, path, "the start"),
            target=line.target if isinstance(line.target, str) else "",
            blocks=own and checked_blocks(own, arena, path, "the target"),
            labels=line.labels,
            origin=line.source,
        )
        graph = line.graph and checked_graph(line.graph, events, arena, path)
        self._material.add_game(self._file, entry)
        if graph:
            self._material.add_graph_of_game(self._file, Dialogue(dialogue_id_of(entry.id), graph))
        parts = (event.part for event in events if isinstance(event, Message))
        self.has_architect = self.has_architect or "architect" in parts


def add_games(material: Material, file: File, data: bytes) -> None:
    path = str(file.path)
    lines = _lines(data, path)
    place, first = next(lines, ("", {}))
    header = _header(first, path, place)
    source = _Source(material, file, header)
    for place, value in lines:
        source.add(value, place)
    if not (source.games or material.corpus_targets):
        raise InputError(path, "it describes a corpus, but holds no game.")
    if source.games and not source.has_architect:
        cause = f"no speaker is called “{header.roles.architect}”, or has the role “architect”"
        note(f"{path}: {cause}, so studies will find no scenarios in it.", "roles")
