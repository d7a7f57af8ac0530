"""A simulated annotator, who knows the gold graph and corrects a parser's suggestions in reading order."""

from collections import Counter
from collections.abc import Callable, Sequence

from annotator.sdrt.graph import Graph, Link, Unit
from parser_worker.ml.bilstm.parser import BilstmParser

Suggest = Callable[[Sequence[Link], Sequence[tuple[str, str]]], list[Link]]  # from confirmed links and rejected pairs
EDITS = ("relabelled", "rejected", "added")


def fixed(links: Sequence[Link]) -> Suggest:
    """Suggestions that stay as they were until they are decided."""

    def suggest(confirmed: Sequence[Link], rejected: Sequence[tuple[str, str]]) -> list[Link]:
        decided = {link.key[:2] for link in confirmed}.union(rejected)
        return [link for link in links if link.key[:2] not in decided]

    return suggest


def live(parser: BilstmParser, units: Sequence[Unit]) -> Suggest:
    reading = parser.read(units)
    return lambda confirmed, rejected: parser.suggest(reading, confirmed, rejected).links


def correct(gold: Graph, suggest: Suggest, draws_first: bool = False) -> Counter[str]:
    """How many decisions of each kind it takes to reach the gold graph, with new suggestions after each.

    The annotator works on the first unit whose links are not settled, and so goes back if a suggestion appears
    further up. There it judges each suggestion, nearest source first, and only then adds what is missing. With
    `draws_first` it first puts the right links in place, and only then rejects the suggestions that remain.
    """
    place = {unit.id: number for number, unit in enumerate(gold.units)}
    missing = [link for link in gold.links if link.source in place and link.target in place]
    confirmed: list[Link] = []
    rejected: list[tuple[str, str]] = []
    counts: Counter[str] = Counter()

    def turn(link: Link, is_missing: bool) -> tuple[bool, bool, int]:
        waits = draws_first and not any(other.key[:2] == link.key[:2] for other in missing)
        return waits, is_missing, abs(place[link.target] - place[link.source])

    while (shown := suggest(confirmed, rejected)) or missing:
        work = [(link, False) for link in shown] + [(link, True) for link in missing]
        unit = min(place[link.target] for link, _ in work)
        link, is_missing = min((each for each in work if place[each[0].target] == unit), key=lambda each: turn(*each))
        on_pair = [other for other in missing if other.key[:2] == link.key[:2]]
        if not on_pair:
            rejected.append(link.key[:2])
            counts["rejected"] += 1
            continue
        right = next((other for other in on_pair if other.type == link.type), on_pair[0])
        counts["added" if is_missing else "accepted" if right.type == link.type else "relabelled"] += 1
        missing.remove(right)
        confirmed.append(right)
    return counts


def edits(counts: Counter[str]) -> int:
    """Accepting is no edit: a right suggestion has to be read under either scheme."""
    return sum(counts[kind] for kind in EDITS)
