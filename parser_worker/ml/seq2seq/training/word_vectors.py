"""Reading word vectors in the text format of GloVe, word2vec and fastText."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from annotator.errors import InputError
from annotator.formats.decoding import decode_text

_LINE = re.compile(r"^[ \t]*([^ \t\n]+)[ \t]*(.*)$", re.MULTILINE)
_HEADER = re.compile(r"\s*\d+[ \t]+\d+[ \t]*\n")  # word2vec's count of words and their width


def _numbers(text: str) -> list[float]:
    try:
        numbers = [float(field) for field in text.split()]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []


def read_vectors(path: Path, words: Sequence[str]) -> dict[int, list[float]]:
    """The first vector of each of these words that the file has, by the word's index."""
    try:
        # Such files are far over the limit for an import.
        text = decode_text(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(str(path), f"it cannot be read ({error.strerror}).") from None
    wanted = {word: index for index, word in enumerate(words)}
    header = _HEADER.match(text)
    vectors: dict[int, list[float]] = {}
    width = 0
    for line in _LINE.finditer(text, header.end() if header else 0):
        if line[1] not in wanted or wanted[line[1]] in vectors:
            continue
        vector = _numbers(line[2])
        width = width or len(vector)
        if not vector or len(vector) != width:
            number = text.count("\n", 0, line.start()) + 1
            cause = f"a word must be followed by {width or 'its'} numbers."
            raise InputError(str(path), cause, f"line {number}")
        vectors[wanted[line[1]]] = vector
    if not vectors:
        cause = "it has no vector for any word of the games. Each line is a word and its numbers."
        raise InputError(str(path), cause)
    return vectors
