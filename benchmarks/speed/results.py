"""One line of the results, and the arithmetic behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil


@dataclass(frozen=True)
class Row:
    what: str
    figures: str
    target: str = ""
    met: bool = True

    def __str__(self) -> str:
        verdict = f"{self.target}: {'met' if self.met else 'MISSED'}" if self.target else ""
        return f"| {self.what} | {self.figures} | {verdict} |"


def percentile(values: Sequence[float], share: float) -> float:
    """By nearest rank, so it is a value that occurred."""
    return sorted(values)[ceil(share * len(values)) - 1]


def race(what: str, milliseconds: dict[str, float], *, against: str, times: float) -> Row:
    """Blocktalk's time beside the peers', and whether it is so many times as fast as one of them."""
    ratio = milliseconds[against] / milliseconds["Blocktalk"]
    figures = ", ".join(f"{name} {ms:,.{1 if ms < 100 else 0}f} ms" for name, ms in milliseconds.items())
    return Row(what, f"{figures}: {ratio:.1f}×", f"{times:g}× as fast as {against}", ratio >= times)
