"""Storing games and their versions."""

import hashlib
from collections import Counter
from collections.abc import Sequence

import msgspec

from annotator.corpus.models import Game, GameVersion
from annotator.searching import searchable
from annotator.world.game import ARCHITECT, BUILDER, Event, Message, Pick, Place


def add_version(game: Game, events: Sequence[Event], source: GameVersion.Source) -> bool:
    """Make these events the game's current version, unless it has had them or has a richer source."""
    data = msgspec.json.encode(events)
    digest = hashlib.sha256(b"%d%b" % (source, data)).hexdigest()  # a richer source counts even if it says the same
    if game.current and (game.current.source > source or game.versions.filter(digest=digest).exists()):
        return False
    messages = [event for event in events if isinstance(event, Message)]
    speakers, kinds = Counter(message.speaker for message in messages), Counter(map(type, events))
    game.current = game.versions.create(
        source=source,
        digest=digest,
        data=data.decode(),
        chat="\n".join(searchable(message.text) for message in messages),
        messages=len(messages),
        architect_messages=speakers[ARCHITECT],
        builder_messages=speakers[BUILDER],
        places=kinds[Place],
        picks=kinds[Pick],
    )
    game.save()
    return True
