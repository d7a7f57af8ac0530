"""Recognising units in graphs whose sources differ a little, as a game's log and the MSDC do."""

from collections import Counter
from collections.abc import Hashable
from itertools import zip_longest

from annotator.errors import UserError
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.graph import Graph, composed_graph
from annotator.sdrt.matching import all_content, content, extents, identities, same_content
from annotator.sdrt.segmentation import game_from_units
from annotator.world.game import Message

SHARED_TEXT = 0.8  # of the longer side
SHARED_MOVES = 0.5  # of the shorter side, because the MSDC lacks most of the moves of some games


def same_text(one: Graph, other: Graph) -> bool:
    """As `same_content`, for two sources that may write an accent differently."""
    return same_content(composed_graph(one), composed_graph(other))


def shared_identities(
    gold: Graph, predicted: Graph
) -> tuple[dict[str, Hashable], dict[str, Hashable]]:
    """`identities` of each graph, equal where two units span the same of what both graphs hold.

    Counting offsets would not do: one lost character would shift every later span. Raises
    `UserError` if the graphs share too little to be one dialogue.
    """
    gold, predicted = composed_graph(gold), composed_graph(predicted)
    wanted = extents(gold)
    found: dict[str, Hashable] = dict(extents(predicted))
    differing = [
        action
        for action in (False, True)
        if all_content(gold, action=action) != all_content(predicted, action=action)
    ]
    if differing:
        overlaps = _overlaps(gold, predicted)
        partners = _sole_partners(overlaps)
        for action in differing:
            sizes = (size for (ours, _), size in overlaps.items() if wanted[ours].action == action)
            _refuse_too_little(gold, predicted, action, sum(sizes))
            for name in (unit.id for unit in predicted.units if unit.is_action == action):
                found[name] = wanted[partners[name]] if name in partners else name
    return identities(gold), identities(predicted, found)


def _sole_partners(overlaps: Counter[tuple[str, str]]) -> dict[str, str]:
    """The gold unit of each predicted one, where neither overlaps any other."""
    of_gold = Counter(ours for ours, _ in overlaps)
    of_predicted = Counter(theirs for _, theirs in overlaps)
    return {theirs: ours for ours, theirs in overlaps if of_gold[ours] == of_predicted[theirs] == 1}


def _overlaps(gold: Graph, predicted: Graph) -> Counter[tuple[str, str]]:
    """How many characters or moves each gold unit shares with each predicted one."""
    events, anchored = game_from_units(predicted)
    owners = {event: unit.id for unit in anchored.units for event in unit.events}
    texts = {index: event.text for index, event in enumerate(events) if isinstance(event, Message)}
    overlaps: Counter[tuple[str, str]] = Counter()
    for unit in anchor(gold, events).units:
        overlaps.update((unit.id, owners[move]) for move in unit.moves if move is not None)
        for span in unit.spans:
            text = texts[span.event][span.start : span.end]
            overlaps[unit.id, owners[span.event]] += len("".join(text.split()))
    return overlaps


def _refuse_too_little(gold: Graph, predicted: Graph, action: bool, shared: int) -> None:
    ours, theirs = (all_content(graph, action=action) for graph in (gold, predicted))
    shorter, longer = sorted((len(ours), len(theirs)))
    if shared and shared >= (SHARED_MOVES * shorter if action else SHARED_TEXT * longer):
        return
    at = next(i for i, (a, b) in enumerate(zip_longest(ours, theirs)) if a != b)

    def quote(side: list[str]) -> str:
        if at >= len(side):
            return "nothing more"
        return f"“{side[at] if action else ''.join(side[at : at + 20])}”"

    what = "moves" if action else "text"
    raise UserError(
        f"The two sides are far from having the same {what}, so their units cannot be matched: "
        f"{_place(gold, action, at)} the gold has {quote(ours)} "
        f"and the prediction has {quote(theirs)}."
    )


def _place(graph: Graph, action: bool, offset: int) -> str:
    for number, unit in enumerate(graph.units):
        if unit.is_action == action and (offset := offset - len(content(unit))) < 0:
            return f"at gold unit {number}"
    return "at the end"
