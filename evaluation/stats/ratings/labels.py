"""The labels in a cell: when two are the same, and how several are written together."""

import re
from collections.abc import Collection, Hashable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any

from annotator.formats.tables.nested import nested_in
from annotator.formats.tables.rows import cell_text
from annotator.spelling import fold, tidy

Labels = tuple[str, ...]

# With three digits after it, a comma may separate thousands, so such a label is left as text.
_NUMBER = re.compile(
    r"[-+]?(?:[0-9]+(?:\.[0-9]*|,(?![0-9]{3}$)[0-9]+)?|\.[0-9]+)(?:[eE][-+][0-9]{2})?"
)
_BARE_LIST = re.compile(r"\[([^\[\]]*,[^\[\]]*)\]|\{([^{}:]*,[^{}:]*)\}")
_HOLDERS = ("choices", "labels", "label", "rating", "number", "taxonomy", "value", "values")
_SPAN = {"start", "x"}  # Label Studio's marks in a text or an image
# As R, pandas, SQL, SPSS, spreadsheets and people write that there is no answer.
_MARKS = re.compile(
    r"na|<na>|n\.a\.?|nan|nat|null|nil|\\n|#[a-z/0]+[!?]?|[-–—−]{1,3}|[.…*?_/]|\.\.\.|\?\?\??"
    r"|missing|undefined|skip(?:ped)?|\(?blank\)?"
)
_SEPARATORS = ("\n", ";", ",", "+", "/", "&", "#", " ")


@lru_cache(maxsize=4096)
def identity(label: str) -> Hashable:
    """What all spellings of a label share. For a number, it is a `Decimal`."""
    text = tidy(label).replace("−", "-")
    if _NUMBER.fullmatch(text):
        return Decimal(text.replace(",", "."))
    return re.sub(r"(?<=\w)\.$", "", text.replace(" ", "")).replace("’", "'").casefold()


def number_of(label: str) -> float | None:
    found = identity(label)
    return float(found) if isinstance(found, Decimal) and abs(found) < 10**100 else None


def is_like_missing(label: str) -> bool:
    return bool(_MARKS.fullmatch(tidy(label).casefold()))


def _answers(value: Any, question: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for each in value:
            if isinstance(each, list) and all(isinstance(step, str) for step in each):
                yield question, " > ".join(each)  # a path in a taxonomy
            else:
                yield from _answers(each, question)
    elif not isinstance(value, dict):
        yield question, cell_text(value)
    elif value and all(isinstance(each, bool) for each in value.values()):
        yield from ((question, label) for label, ticked in value.items() if ticked)
    elif _SPAN & value.keys():
        yield question, str(sorted(value.items(), key=str))
    elif holder := next((key for key in value if fold(key) in _HOLDERS), None):
        yield from _answers(value[holder], question)
    else:
        for key, each in value.items():
            yield from _answers(each, f"{question}.{key}" if question else key)


@lru_cache(maxsize=4096)
def listed_in(cell: str) -> dict[str, Labels] | None:
    """The labels of a list or an object, by question if it names any. None for other text."""
    if (value := nested_in(cell)) is None:
        bare = _BARE_LIST.fullmatch(cell.strip())
        return {"": tuple((bare[1] or bare[2]).split(","))} if bare else None
    found: dict[str, Labels] = {}
    for question, label in _answers(value, ""):
        found[question] = (*found.get(question, ()), label)
    return found or {"": ()}


def unbracketed(cell: str) -> str:
    """`ask` for `[ask]` and `{ask}`, which are lists where other cells are."""
    text = cell.strip()
    return text[1:-1] if text[:1] + text[-1:] in ("[]", "{}") else cell


def split(cell: str, separator: str) -> Labels:
    whole = is_like_missing(cell) or identity(cell) == "n/a"
    parts = [cell] if whole else cell.split(separator)
    return tuple(part.strip() for part in parts if identity(part) != "")


class Separator:
    """Whether a character separates labels, or is part of them, as in `Yes, mostly`."""

    def __init__(self, character: str, cells: Collection[str]) -> None:
        self.character = character
        parts = {cell: split(cell, character) for cell in cells}
        self._alone = {identity(each[0]) for each in parts.values() if len(each) == 1}
        self._lists = {
            cell: tuple(map(identity, each)) for cell, each in parts.items() if len(each) > 1
        }

    @property
    def example(self) -> str:
        return max(self._lists, key=lambda cell: self._alone.issuperset(self._lists[cell]))

    @property
    def is_sure(self) -> bool:
        """Its parts are labels in their own right. `1,2` may always be a number."""
        lists = {parts for cell, parts in self._lists.items() if number_of(cell) is None}
        known = [self._alone.issuperset(parts) for parts in lists]
        if self.character not in "\n;,":
            return bool(known) and all(known)
        reordered = len(set(map(frozenset, lists))) < len(lists)
        return any(known) or reordered or (self.character != "," and self.is_possible)

    @property
    def is_possible(self) -> bool:
        if self.character not in "\n;,":
            return False
        if all(number_of(cell) is not None for cell in self._lists):
            known = [self._alone.issuperset(parts) for parts in self._lists.values()]
            return bool(known) and all(known)
        parts = [part for each in set(self._lists.values()) for part in set(each)]
        return len(set(parts)) < len(parts) or not self._alone.isdisjoint(parts)


def find_separator(cells: Collection[str]) -> Separator | None:
    """The one that these different cells surely use, or else one that they may."""
    used = [Separator(each, cells) for each in _SEPARATORS if any(each in cell for cell in cells)]
    sure = [each for each in used if each.is_sure]
    return next(iter(sure or [each for each in used if each.is_possible]), None)
