"""Telling a model who has which role, when all that it reads is speakers' names."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from annotator.sdrt.graph import Unit
from annotator.world.game import ARCHITECT, BUILDER, Event, Message
from annotator.world.roles import Role

Cast = Mapping[str, Role]  # by speaker

_NAMES = {"architect": ARCHITECT, "builder": BUILDER, "other": "Speaker"}
_NUMBER = re.compile(r" #[0-9]+\Z")


def cast_of(events: Iterable[Event]) -> Cast:
    """Empty if every speaker's name says their role already."""
    messages = [event for event in events if isinstance(event, Message)]
    if not any(message.role for message in messages):
        return {}
    return {message.speaker: message.part for message in messages}


def in_roles(units: Sequence[Unit], cast: Cast) -> tuple[Unit, ...]:
    """With speakers named as in the MDC. Those who share a role get numbers, as in `Builder #2`."""
    if not cast:
        return tuple(units)
    counts: Counter[Role] = Counter()
    names = {}
    for speaker, role in cast.items():
        counts[role] += 1
        names[speaker] = _NAMES[role] + (f" #{counts[role]}" if counts[role] > 1 else "")
    return tuple(
        replace(unit, speaker=BUILDER if unit.is_action else names.get(unit.speaker, unit.speaker))
        for unit in units
    )


def role_name(speaker: str) -> str:
    """Without the number that `in_roles` gives."""
    return _NUMBER.sub("", speaker)


def with_roles(events: Iterable[Event], cast: Cast) -> list[Event]:
    return [
        replace(event, role=cast[event.speaker])
        if isinstance(event, Message) and event.speaker in cast
        else event
        for event in events
    ]
