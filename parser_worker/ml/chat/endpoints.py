"""The endpoints that the operator has named. Nothing else supplies an address or a key."""

import os
import re
from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from annotator.errors import UserError

NOT_SET_UP = (
    "No chat endpoint is set. "
    "Whoever runs Blocktalk sets BLOCKTALK_CHAT_URL and BLOCKTALK_CHAT_KEY."
)
_PREFIX = "BLOCKTALK_CHAT_"
_ADDRESS = re.compile(rf"{_PREFIX}(?:([A-Z0-9_]{{1,50}})_)?URL")
_PATH = "/chat/completions"
_KEY_PIECE = 8  # characters of a key that are too many to show


def endpoint_names() -> list[str]:
    """The one in BLOCKTALK_CHAT_URL has the empty name, and comes first."""
    found = (_ADDRESS.fullmatch(name) for name, value in os.environ.items() if value.strip())
    return sorted((each[1] or "").lower() for each in found if each)


def _variable(endpoint: str, setting: str) -> str:
    return f"{_PREFIX}{endpoint.upper()}_{setting}" if endpoint else f"{_PREFIX}{setting}"


def _given(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _limit(endpoint: str, setting: str, default: float, most: int = 10**6) -> float:
    """A named endpoint shares the unnamed one's limits, unless it has its own."""
    variable = _variable(endpoint, setting)
    if not _given(variable):
        variable = _variable("", setting)
    shape = Annotated[float, Meta(gt=0, le=most)]
    try:
        return float(msgspec.convert(_given(variable) or default, shape, strict=False))
    except msgspec.ValidationError:
        raise UserError(f"{variable} must be a number above 0, and at most {most:,}.") from None


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_server = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    is_plain = url.isascii() and url.isprintable() and " " not in url
    return has_server and is_plain and parts.scheme in ("http", "https")


def _completions_address(endpoint: str) -> str:
    variable = _variable(endpoint, "URL")
    if not _is_address(_given(variable)):
        raise UserError(f"{variable} must start with https:// or http://, and be a valid address.")
    parts = urlsplit(_given(variable))
    if _PATH not in parts.path:
        parts = parts._replace(path=parts.path.rstrip("/") + _PATH)
    return parts.geturl()


@dataclass(frozen=True)
class Endpoint:
    name: str
    url: str = field(repr=False)
    key: str = field(repr=False)
    timeout: float
    per_minute: float
    concurrency: int

    @classmethod
    def named(cls, name: str) -> "Endpoint":
        name = name.lower()
        if not (names := endpoint_names()):
            raise UserError(NOT_SET_UP)
        if name not in names:
            fault = f"There is no chat endpoint “{name}”" if name else "Name a chat endpoint"
            choices = ", ".join(each or "the default one" for each in names)
            cure = f"or have the operator set {_variable(name, 'URL')}"
            raise UserError(f"{fault}. Choose from {choices}, {cure}.")
        key = _given(_variable(name, "KEY"))  # never another endpoint's
        if not (key.isascii() and key.isprintable()):
            raise UserError(f"{_variable(name, 'KEY')} holds a character that no key has.")
        return cls(
            name,
            _completions_address(name),
            key,
            timeout=_limit(name, "TIMEOUT", 300),
            per_minute=_limit(name, "PER_MINUTE", 60),
            concurrency=max(1, int(_limit(name, "CONCURRENCY", 4, most=100))),
        )

    def __str__(self) -> str:
        return f"The chat endpoint “{self.name}”" if self.name else "The chat endpoint"

    def variable(self, setting: str) -> str:
        return _variable(self.name, setting)

    def without_key(self, text: str) -> str:
        """A key that is as short as a word, such as “none”, is a placeholder and no secret."""
        return text.replace(self.key, "[key]") if len(self.key) >= _KEY_PIECE else text

    def quotable(self, said: str) -> str:
        """What the endpoint said of a fault, on one short line. It may quote part of the key."""
        said = self.without_key(said[:5000]).replace(self.url, "[address]")
        said = said.replace(urlsplit(self.url).netloc, "[address]")
        starts = range(len(self.key) - _KEY_PIECE + 1)
        pieces = {self.key[start : start + _KEY_PIECE] for start in starts} | {"***"}

        def is_secret(word: str) -> bool:
            is_key = bool(self.key) and word.strip(".,:;'\"") == self.key
            return is_key or any(piece in word for piece in pieces)

        return " ".join("[key]" if is_secret(word) else word for word in said.split())[:400]
