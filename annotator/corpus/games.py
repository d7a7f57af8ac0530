"""Storing corpora, games and their versions."""

import hashlib
from collections import Counter
from collections.abc import Sequence

import msgspec

from annotator.corpus.models import Corpus, Game, GameVersion
from annotator.formats.corpora import Profile
from annotator.searching import searchable
from annotator.world.game import Event, Message, Pick, Place
from annotator.world.outline import outline_of


def build_corpus(profile: Profile) -> Corpus:
    """Not saved, and of no project yet."""
    return Corpus(
        key=profile.key,
        name=profile.name,
        arena_data=msgspec.to_builtins(profile.arena),
        architect=profile.roles.architect,
        builder=profile.roles.builder,
        language=profile.language,
        credit=profile.credit,
    )


def build_version(events: Sequence[Event], source: int) -> GameVersion:
    """Not saved, and of no game yet."""
    data = msgspec.json.encode(events)
    messages = [event for event in events if isinstance(event, Message)]
    roles = Counter(message.part for message in messages)
    kinds = Counter(map(type, events))
    return GameVersion(
        source=source,
        # A richer source counts even if it says the same.
        digest=hashlib.sha256(b"%d%b" % (source, data)).hexdigest(),
        data=data.decode(),
        outline=outline_of(events),
        chat="\n".join(searchable(message.text) for message in messages),
        messages=len(messages),
        architect_messages=roles["architect"],
        builder_messages=roles["builder"],
        places=kinds[Place],
        picks=kinds[Pick],
    )


def make_current(game: Game, version: GameVersion) -> None:
    """The caller re-anchors the game's graphs in the same transaction."""
    version.game = game
    if game.versions.filter(digest=version.digest).exists():  # it goes back to what it once was
        version.digest = hashlib.sha256(f"{version.digest}{game.current_id}".encode()).hexdigest()
    version.save()
    game.current = version
    game.save(update_fields=["name", "current"])


def add_version(game: Game, events: Sequence[Event], source: GameVersion.Source) -> None:
    make_current(game, build_version(events, source))
