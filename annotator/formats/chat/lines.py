"""What the readers of chat share: from a dialogue's lines to a game that waits for its roles."""

from collections.abc import Sequence

from annotator.errors import InputError
from annotator.formats.corpora import GameEntry
from annotator.formats.decoding import check_name
from annotator.formats.files import File
from annotator.formats.material import Material, check_entry
from annotator.formats.transcript import TOO_LONG
from annotator.limits import MAX_EVENTS, MAX_LABEL
from annotator.world.game import Message


def add_chat(
    material: Material, file: File, name: str, messages: Sequence[Message], split: str
) -> None:
    """For a reader that is within `document` already."""
    path = str(file.path)
    if not messages:
        raise InputError(path, "it has no message with any text.")
    if len(messages) > MAX_EVENTS:
        raise InputError(path, TOO_LONG)
    for speaker in {message.speaker for message in messages}:
        check_name(speaker, MAX_LABEL, path)
    entry = GameEntry("", name, list(messages), split)
    check_entry(name, entry, file)
    material.chats.append((path, entry))
