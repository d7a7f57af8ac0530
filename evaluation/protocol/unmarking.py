"""Taking the Markdown out of a candidate, since people in a chat do not write it.

A Markdown parser would take too much: it reads `3*4 and 5*6` as emphasis, and a tokeniser's
quotes as code.
"""

import re

_ONLY_MARKS = re.compile(r"(?:```|~~~)[\w+-]*|(?:[-*_=] ?){3,}")  # a fence, or a rule
_HEADING = re.compile(r"#{1,6}\s+(.*?)(?: #+)?")
_QUOTE = re.compile(r"^(?:> )+")
# Alone, `* red` is a person's correction, `- 3` a number and `2. yes` an answer.
_BULLET = re.compile(r"[-•]\s+(?!\d)(.*)")
_BULLET_AMONG_LINES = re.compile(r"(?:[-•*+]|\d{1,2}[.)])\s+(.*)")
_INLINE = tuple(
    re.compile(pattern)
    for pattern in (
        r"!?\[([^][]+)\]\([^()\s]+\)",
        r"```(.+?)```",
        r"(?<!`)`([^`]+)`(?!`)",
        r"(?<![\d*])\*\*\*([^*]+)\*\*\*",
        r"(?<!\d)\*\*((?:[^*]|\*(?!\*))+)\*\*",
        r"(?<!\w)___?(?=[^\s_])(.+?)(?<=[^\s_])___?(?!\w)",
        r"~~(?=[^\s~])([^~]+)~~",
        r"(?<![\w*\\])\*(?=\S)([^*]+)(?<=[^\s\\])\*(?![\w*])",
        r"(?<![\w\\])_(?=[^\W_])([^_]+)(?<=[^\s\\])_(?!\w)",
        r"\\([*_`#])",
    )
)


def without_markdown(text: str) -> str:
    """On one line. A heading or a bullet ends in a full stop, which keeps it apart."""
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    bullet = _BULLET_AMONG_LINES if len(lines) > 1 else _BULLET
    plain = []
    for line in lines:
        if len(lines) > 1 and _ONLY_MARKS.fullmatch(line):
            continue
        words = _QUOTE.sub("", line)
        if marked := _HEADING.fullmatch(words) or bullet.fullmatch(words):
            words = marked[1]
        for pattern in _INLINE:
            words = pattern.sub(r"\1", words)
        plain.append(f"{words}." if marked and words[-1:].isalnum() else words)
    return " ".join(plain) or text
