"""What a search asks for, and when a text holds it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from annotator.spelling import tidy

LONGEST_QUERY = 500
HOW_TO_SEARCH = "Every word must occur. Put a phrase in double quotes."

_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u02bc\u2032\u0060\u00b4", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
)
_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')


class Stretch(NamedTuple):
    text: str
    matches: bool


@lru_cache(maxsize=1024)
def searchable(text: str) -> str:
    """Without its case and spacing, and with one apostrophe, one quotation mark and one dash."""
    return tidy(text.translate(_PLAIN)).casefold()


@lru_cache(maxsize=64)
def search_terms(query: str) -> tuple[str, ...]:
    """Its words and its quoted phrases. A query of nothing but quotation marks looks for those."""
    plain = tidy(query.translate(_PLAIN))
    terms = [term for phrase, word in _TERM.findall(plain) if (term := phrase.strip() or word)]
    return tuple(dict.fromkeys(terms or plain.split()))


def count_held(text: str, terms: Sequence[str]) -> int:
    plain = searchable(text)
    return sum(searchable(term) in plain for term in terms)


def mark_terms(text: str, terms: Sequence[str]) -> list[Stretch]:
    """The text in its own spelling, cut where the terms begin and end."""
    shown = " ".join(unicodedata.normalize("NFC", text).split())
    forms = [searchable(char) or " " for char in shown]
    places = [place for place, form in enumerate(forms) for _ in form]
    plain = "".join(forms)
    found = (match for term in terms for match in re.finditer(re.escape(searchable(term)), plain))
    marked = {place for match in found for place in places[match.start() : match.end()]}
    runs = groupby(enumerate(shown), key=lambda each: each[0] in marked)
    return [Stretch("".join(char for _, char in run), matches) for matches, run in runs]
