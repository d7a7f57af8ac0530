"""When two ways of writing a name, or a number, mean the same."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

_INVISIBLE = re.compile(r"[\s\u200b-\u200f\u2060\ufeff]+")
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(?:[.,][0-9]{0,20})?(?:[eE][-+]?[0-9]{1,2})?")


def composed(text: str) -> str:
    """With each accent and its letter as one character. Offsets into the text may shift."""
    return unicodedata.normalize("NFC", text)


def tidy(name: str) -> str:
    """With single spaces, and one form of each character."""
    return _INVISIBLE.sub(" ", unicodedata.normalize("NFKC", name)).strip()


def caseless(name: str) -> str:
    return tidy(name).casefold()


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A header, a key or a label without its case, spacing and separators."""
    return re.sub(r"[ _\-]+", "", tidy(name)).casefold()


def spelt_as(written: str, names: Iterable[str]) -> str:
    """The one of these names that is meant. What means none of them, or several, stays as it is."""
    names = list(names)
    meant = [] if written in names else [name for name in names if fold(name) == fold(written)]
    return meant[0] if len(meant) == 1 else written


def whole(text: str) -> int | None:
    """3 for `3`, and for a spreadsheet's `3.0`, `3,0` and `3.00E+00`."""
    if not _NUMBER.fullmatch(text := tidy(text).replace("−", "-")):
        return None
    number = Decimal(text.replace(",", "."))
    return int(number) if number == int(number) and abs(number) < 10**15 else None
