"""Markdown in which people's names for things stay text."""

import re
from collections.abc import Iterable, Sequence

_SIGNS = re.compile(r"[\\`*\[\]<>|~&#]|(?<![^\W_])_|_(?![^\W_])")


def plain(text: str) -> str:
    return _SIGNS.sub(r"\\\g<0>", " ".join(text.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str | int]]) -> str:
    listed = list(rows)
    rule = ["---:" if isinstance(cell, int) else "---" for cell in listed[0]]
    body = ([f"{c:,}" if isinstance(c, int) else plain(c) for c in row] for row in listed)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *body))
