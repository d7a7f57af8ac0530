"""Agreement between raters."""

from collections import Counter
from collections.abc import Hashable, Iterable

from msgspec import Struct


class Figure(Struct, frozen=True):
    """A coefficient over `n` items. When it is undefined, `value` is None and `reason` says why."""

    value: float | None
    n: int
    raw: float | None  # the share of pairs of answers that agree
    reason: str | None = None


def cohen_kappa(pairs: Iterable[tuple[Hashable, Hashable]]) -> Figure:
    """Two raters' labels for each item that both labelled."""
    pairs = list(pairs)
    n = len(pairs)
    if not n:
        return Figure(None, 0, None, "no shared items")
    same = sum(first == second for first, second in pairs)
    firsts, seconds = Counter(first for first, _ in pairs), Counter(second for _, second in pairs)
    chance = sum(count * seconds[label] for label, count in firsts.items())
    if chance == n * n:
        return Figure(None, n, same / n, "no variation")
    return Figure((same * n - chance) / (n * n - chance), n, same / n)
