"""Keeps the replies that were paid for, so that `generate` goes on after an interruption."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from annotator.errors import InputError
from annotator.world.turns import Player
from evaluation.protocol.chat import Answer, Chat, Usage

Place = tuple[str, int]  # a game's name and an utterance, or a Builder's turn's code

_SETTINGS_OF_0_1_0 = ("model", "prompt", "temperature", "max_tokens")


class Line(msgspec.Struct, omit_defaults=True):
    """One line of a file of outputs."""

    game: str
    utterance: int
    system: str
    text: str
    provenance: dict[str, Any] = {}


class _Entry(Line, omit_defaults=True):
    """With no game, it only counts tokens."""

    skipped: str = ""  # the reason
    usage: Usage = Usage()
    settings: Chat | None = None
    role: Player = "architect"

    def asked_with(self) -> Chat:
        if self.settings:
            return self.settings
        return msgspec.convert(
            {name: self.provenance.get(name) for name in _SETTINGS_OF_0_1_0}, Chat
        )


class Journal:
    def __init__(self, path: Path, chat: Chat, role: Player = "architect") -> None:
        """Replies that were made with other settings are passed over."""
        self.path = path
        self.lines: dict[Place, Line] = {}
        self.skipped: dict[Place, str] = {}
        self.usage = Usage()
        self._chat = chat
        self._role = role
        for raw in path.read_bytes().splitlines() if path.is_file() else ():
            with suppress(msgspec.DecodeError, UnicodeDecodeError):  # a half-written line
                entry = msgspec.json.decode(raw, type=_Entry)
                if entry.role == role and chat.keeps_replies_to(entry.asked_with()):
                    self._add(entry)

    def _add(self, entry: _Entry) -> None:
        place = entry.game, entry.utterance
        self.usage += entry.usage
        if entry.text:
            self.lines[place] = Line(*place, entry.system, entry.text, entry.provenance)
            self.skipped.pop(place, None)
        elif entry.skipped and entry.settings == self._chat:
            self.skipped[place] = entry.skipped

    def _append(self, data: bytes) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(data)
        except OSError as error:
            raise InputError(str(self.path), f"it cannot be written ({error.strerror}).") from None

    def __enter__(self) -> None:
        """Find out that it cannot be written before anything is paid for."""
        self._append(b"")

    def __exit__(self, *_: object) -> None:
        if self.path.is_file() and not self.path.stat().st_size:
            self.path.unlink()

    def keep(self, place: Place | None, answer: Answer) -> None:
        entry = _Entry(
            *(place or ("", 0)),
            system=self._chat.model,
            text=answer.text,
            provenance=answer.provenance if answer.text else {},
            skipped=answer.reason,
            usage=answer.usage,
            settings=self._chat,
            role=self._role,
        )
        self._append(b"\n" + msgspec.json.encode(entry))
        self._add(entry)
