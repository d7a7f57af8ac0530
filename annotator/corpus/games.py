"""Storing games and their versions."""

import hashlib
from collections import Counter
from collections.abc import Sequence

import msgspec

from annotator.corpus.models import Game, GameVersion
from annotator.searching import searchable
from annotator.world.game import ARCHITECT, BUILDER, Event, Message, Pick, Place
from annotator.world.outline import outline_of


def add_version(game: Game, events: Sequence[Event], source: GameVersion.Source) -> bool:
    """Make these events the current version, unless the game had them or has a richer source."""
    data = msgspec.json.encode(events)
    # A richer source counts even if it says the same.
    digest = hashlib.sha256(b"%d%b" % (source, data)).hexdigest()
    if game.current and game.current.source > source:
        return False
    if game.current and game.versions.filter(digest=digest).exists():
        return False
    messages = [event for event in events if isinstance(event, Message)]
    speakers = Counter(message.speaker for message in messages)
    kinds = Counter(map(type, events))
    game.current = game.versions.create(
        source=source,
        digest=digest,
        data=data.decode(),
        outline=outline_of(events),
        chat="\n".join(searchable(message.text) for message in messages),
        messages=len(messages),
        architect_messages=speakers[ARCHITECT],
        builder_messages=speakers[BUILDER],
        places=kinds[Place],
        picks=kinds[Pick],
    )
    game.save()
    return True
