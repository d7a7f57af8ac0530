"""Keeps the replies that were paid for, so that `generate` goes on after an interruption."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from annotator.errors import InputError


class Line(msgspec.Struct, omit_defaults=True):
    """One line of a file of outputs."""

    game: str
    utterance: int
    system: str
    text: str
    provenance: dict[str, Any] = {}


class Journal:
    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        """Replies that were made with other settings are passed over."""
        self.path = path
        self._kept: dict[tuple[str, int], Line] = {}
        for raw in path.read_bytes().splitlines() if path.is_file() else ():
            with suppress(msgspec.DecodeError, UnicodeDecodeError):  # a half-written line
                line = msgspec.json.decode(raw, type=Line)
                if all(line.provenance.get(name) == value for name, value in settings.items()):
                    self._kept[line.game, line.utterance] = line

    def find(self, game: str, utterance: int) -> Line | None:
        return self._kept.get((game, utterance))

    def keep(self, line: Line) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(b"\n" + msgspec.json.encode(line))
        except OSError as error:
            raise InputError(str(self.path), f"it cannot be written ({error.strerror}).") from None
