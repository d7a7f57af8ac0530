"""The tokens that generators are trained on and scored with: lower case, Penn Treebank style."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from evaluation.protocol.scripts import UNSPACED

_PLAIN = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "×": "x"})
_SPLITS = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"``|''", '"'),
        (r"(?<=\d)x(?=\d)", " x "),
        (r"(?<=\w)(n't|'(?:s|re|ll|ve|d|m))\b", r" \1"),
        (r"\b(can(?=not\b)|gon(?=na\b)|wan(?=na\b)|got(?=ta\b)|lem(?=me\b)|gim(?=me\b))", r"\1 "),
    )
)
_TOKEN = re.compile(
    r"""
    '(?:s|re|ll|ve|d|m)\b(?!')              # a clitic, but not a quoted letter
    | \w+(?:(?:[-/']|(?<=\d)[.,:](?=\d))\w+)*  # a word or a number, with what joins its parts
    | \.{2,} | -{2,} | \S
    """,
    re.VERBOSE,
)


def tokenise(text: str) -> list[str]:
    """`3x3` becomes `3 x 3`. Tokens joined by spaces give the same tokens again."""
    text = unicodedata.normalize("NFC", text).translate(_PLAIN).lower()
    for pattern, replacement in _SPLITS:
        text = pattern.sub(replacement, text)
    return _TOKEN.findall(text)


@cache
def _international() -> Callable[[str], str]:
    from sacrebleu.tokenizers.tokenizer_intl import TokenizerV14International  # slow to import

    split: Callable[[str], str] = TokenizerV14International()  # type: ignore[no-untyped-call]
    return split


def tokenise_any(text: str) -> list[str]:
    """For any language. In a script that has no spaces, each character is a token."""
    text = unicodedata.normalize("NFC", text).translate(_PLAIN).lower()
    return _international()(re.sub(f"[{UNSPACED}]", r" \g<0> ", f" {text} ")).split()
