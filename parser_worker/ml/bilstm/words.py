"""Turning a unit's text into the numbers of its words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from annotator.sdrt.graph import Unit
from annotator.spelling import composed

PADDING = 0
UNKNOWN = 1
RESERVED = 2
MAX_WORDS = 40
MAX_VOCABULARY = 30_000
_END_CHARACTERS = 500  # enough for MAX_WORDS / 2 words
_STEM_LETTERS = 4

# The MSDC's files space their punctuation differently, so no word depends on the spaces beside a
# mark.
_WORD = re.compile(r"[^\W\d]+|\d+|\.{2,}|\S")


def unit_words(unit: Unit) -> list[str]:
    """At least one word.

    A long text keeps both ends: connectives open a unit, and question marks close it.
    """
    if unit.is_action:
        return ["<action>"]
    text = composed(unit.text)
    if len(text) > 2 * _END_CHARACTERS:
        text = f"{text[:_END_CHARACTERS]} {text[-_END_CHARACTERS:]}"
    # A lone surrogate cannot be stored in a vocabulary.
    text = text.encode(errors="replace").decode().lower().replace("’", "'")
    words = ["..." if word.startswith("..") else word for word in _WORD.findall(text)]
    if len(words) > MAX_WORDS:
        del words[MAX_WORDS // 2 : -MAX_WORDS // 2]
    return words or ["<empty>"]


def _forms(word: str) -> tuple[str, str]:
    """A word and its stem, which still means something when the word is rare or misspelled."""
    return word, word[:_STEM_LETTERS] + "~"


def choose_vocabulary(units: Iterable[Unit]) -> tuple[str, ...]:
    """The words and stems seen more than once.

    The rest teach the network what an unknown word is like.
    """
    counts = Counter(form for unit in units for word in unit_words(unit) for form in _forms(word))
    return tuple(sorted(form for form, count in counts.most_common(MAX_VOCABULARY) if count > 1))


class Vocabulary:
    def __init__(self, forms: Sequence[str]) -> None:
        self._numbers = {form: number for number, form in enumerate(forms, RESERVED)}

    def __len__(self) -> int:
        return len(self._numbers) + RESERVED

    def encode(self, texts: Sequence[Sequence[str]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """One row of (word, stem) numbers a word, with padding between texts; and the rows of each
        text.

        Most units are short, so one run of words is several times less work than a padded table. A
        short text repeats its last row, which leaves its maximum as it is.
        """
        rows: list[list[int]] = []
        starts = []
        for text in texts:
            starts.append(len(rows))
            for word in text:
                rows.append([self._numbers.get(form, UNKNOWN) for form in _forms(word)])
            rows.append([PADDING, PADDING])
        lengths = np.array([len(text) for text in texts])
        within = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
        places = np.array(starts)[:, None] + within
        return np.array(rows, dtype=np.int64), places.astype(np.int64)
