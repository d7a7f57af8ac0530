"""How often links of each confidence are right, and a plot of that."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from statistics import mean
from typing import NamedTuple

from annotator.sdrt.graph import Dialogue

EDGES = (0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1)
_LEFT, _TOP, _SIDE = 60, 16, 320
_Z = 1.96


class Bin(NamedTuple):
    low: float
    high: float
    links: int
    confidence: float
    right: float

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        middle = self.right + _Z**2 / (2 * self.links)
        reach = _Z * ((self.right * (1 - self.right) + _Z**2 / (4 * self.links)) / self.links) ** 0.5
        scale = 1 + _Z**2 / self.links
        return (middle - reach) / scale, (middle + reach) / scale


def reliability(gold: Sequence[Dialogue], predicted: Sequence[Dialogue]) -> list[Bin]:
    """The two have the same units. A link is right if its type is too."""
    outcomes: list[list[tuple[float, bool]]] = [[] for _ in EDGES[1:]]
    for ours, theirs in zip(gold, predicted, strict=True):
        keys = {link.key for link in ours.graph.links}
        for link in theirs.graph.links:
            confidence = link.confidence or 0
            outcomes[bisect_right(EDGES[1:-1], confidence)].append((confidence, link.key in keys))
    return [
        Bin(low, high, len(links), mean(p for p, _ in links), mean(right for _, right in links))
        for (low, high), links in zip(pairwise(EDGES), outcomes, strict=True)
        if links
    ]


def plot(bins: Sequence[Bin]) -> str:
    def x(share: float) -> str:
        return f"{_LEFT + _SIDE * share:.1f}"

    def y(share: float) -> str:
        return f"{_TOP + _SIDE * (1 - share):.1f}"

    parts = []
    for tick in (0, 0.2, 0.4, 0.6, 0.8, 1):
        parts += [
            f'<path d="M{x(0)} {y(tick)}H{x(1)}M{x(tick)} {y(0)}V{y(1)}" stroke="#e4e4e8"/>',
            f'<text x="{x(tick)}" y="{y(-0.055)}" text-anchor="middle">{tick:.0%}</text>',
            f'<text x="{x(-0.02)}" y="{y(tick - 0.012)}" text-anchor="end">{tick:.0%}</text>',
        ]
    parts.append(f'<path d="M{x(0)} {y(0)}L{x(1)} {y(1)}" stroke="#777" stroke-dasharray="4 4"/>')
    for each in bins:
        low, high = each.interval
        parts += [
            f'<path d="M{x(each.confidence)} {y(low)}V{y(high)}" stroke="#4477aa" stroke-width="1.5"/>',
            f'<circle cx="{x(each.confidence)}" cy="{y(each.right)}" r="3.5" fill="#4477aa"/>',
            f'<text x="{x(each.confidence + 0.012)}" y="{y(low - 0.035)}" font-size="10">{each.links}</text>',
        ]
    parts += [
        f'<text x="{x(0.5)}" y="{y(-0.12)}" text-anchor="middle">Mean confidence</text>',
        f'<text transform="translate(16 {y(0.5)}) rotate(-90)" text-anchor="middle">Links that are right</text>',
    ]
    size = 'width="416" height="384"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#222">'
    return "\n".join([head, "<title>Reliability plot</title>", f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])
