"""Writing a corpus as one file, or as a zip of files that can each be imported alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec
from msgspec.structs import astuple

from annotator.formats.corpora import GameEntry, Profile, TargetEntry
from annotator.formats.own_games import shapes
from annotator.formats.packing import zip_of
from annotator.limits import MB
from annotator.world.game import Event, Message, Place

PART_BYTES = 16 * MB  # which keeps a file within the limit of values too

Pieces = Iterator[tuple[int, bytes]]  # each line with the number of its file


def _line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


def header_of(profile: Profile, keywords: Mapping[str, Any]) -> shapes.Header:
    return shapes.Header(
        blocktalk=shapes.VERSION,
        corpus=profile.name,
        key=profile.key,
        world=profile.arena,
        roles=profile.roles,
        language=profile.language,
        credit=profile.credit,
        keywords=msgspec.convert(dict(keywords), shapes.Keywords) if keywords else None,
    )


def _happening(event: Event, header: shapes.Header) -> shapes.Happening:
    pose = shapes.Stance(*astuple(event.pose)) if event.pose else None
    if isinstance(event, Message):
        role = None if event.part == header.role_of(event.speaker) else event.part
        return shapes.Said(event.speaker, event.text, role, time=event.time, pose=pose)
    kind = shapes.Placed if isinstance(event, Place) else shapes.Picked
    outside = header.world is not None and not header.world.holds(event.cell)
    return kind(event.colour, event.cell, outside, time=event.time, pose=pose)


def _game_line(game: GameEntry, header: shapes.Header) -> bytes:
    line = shapes.GameLine(
        game=game.id,
        source=game.origin,
        split=game.split,
        labels=game.labels,
        target=game.target or game.blocks,
        start=game.start,
        events=[_happening(event, header) for event in game.events],
        graph=game.graph,
    )
    return _line(line)


def _target_line(target: TargetEntry) -> bytes:
    return _line(shapes.TargetLine(target.name, target.split, target.blocks))


def write_lines(
    header: shapes.Header,
    entries: Iterable[tuple[TargetEntry | None, GameEntry | None]],
    part_bytes: int | None = None,
) -> Pieces:
    """`entries` are the games with their targets, and the targets that have no game."""
    part = 1
    size = 0
    written: set[str] = set()
    yield part, _line(header)
    for target, game in entries:
        if part_bytes and size >= part_bytes:
            part += 1
            size = 0
            written.clear()
            yield part, _line(header)
        lines = _game_line(game, header) if game else b""
        if target and target.name not in written:
            written.add(target.name)
            lines = _target_line(target) + lines
        size += len(lines)
        yield part, lines


def zipped(pieces: Pieces, name_of: Callable[[int], str]) -> Iterator[bytes]:
    parts = groupby(pieces, itemgetter(0))
    return zip_of((name_of(part), map(itemgetter(1), lines), 0) for part, lines in parts)
