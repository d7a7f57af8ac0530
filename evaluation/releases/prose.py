"""Markdown tables in which people's names for things stay text."""

from collections.abc import Iterable, Sequence

from annotator.site.markdown import plain


def table(header: Sequence[str], rows: Iterable[Sequence[str | int]]) -> str:
    listed = list(rows)
    rule = ["---:" if isinstance(cell, int) else "---" for cell in listed[0]]
    body = ([f"{c:,}" if isinstance(c, int) else plain(c) for c in row] for row in listed)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *body))
