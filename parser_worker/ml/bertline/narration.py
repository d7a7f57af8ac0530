"""The paper's second pass: long Narration links follow from short links of other types."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from annotator.sdrt.casting import role_name
from annotator.sdrt.graph import Unit
from annotator.world.game import ARCHITECT
from parser_worker.ml.parsing.decoding import Choice

NARRATION = "Narration"
# Algorithm 1 names only the first. Section 4.2 of the paper adds the others as ways to approve the
# Builder's work.
_REACTIONS = {"Acknowledgement", "Comment", "Question-answer_pair"}


def algorithm_1(
    units: Sequence[Unit], links: Iterable[Choice], relations: Sequence[str]
) -> list[Choice]:
    """Narration from the start of each episode to the start of the next.

    The first episode starts with the Architect's Continuation of the opening unit. Each later one
    starts where the Architect's unit is the Result of what the Builder did or said, or of the
    Architect's reaction to that. A link is as confident as the two links that mark its ends.
    """
    if NARRATION not in relations:
        return []
    incoming = defaultdict(list)
    for link in links:
        incoming[link.target].append(link)
    closing: set[int] = set()  # the Builder's units, and reactions to them
    starts: list[Choice] = []
    for index, unit in enumerate(units):
        if role_name(unit.speaker) != ARCHITECT:
            closing.add(index)
            continue
        cues = []
        for link in incoming[index]:
            name = relations[link.relation]
            if link.source in closing and name in _REACTIONS:
                closing.add(index)
            opens = not starts and link.source == 0 and name == "Continuation"
            if opens or (link.source in closing and name == "Result"):
                cues.append(link)
        if cues:
            starts.append(max(cues, key=lambda cue: cue.confidence))
    narration = relations.index(NARRATION)
    steps = pairwise(starts)
    return [Choice(a.target, b.target, narration, a.confidence * b.confidence) for a, b in steps]


def within_turn(units: Sequence[Unit], link: Choice) -> bool:
    return len({unit.speaker for unit in units[link.source : link.target + 1]}) == 1


def second_pass(
    units: Sequence[Unit], first: Sequence[Choice], relations: Sequence[str]
) -> list[Choice]:
    """The first pass keeps Narration between neighbours and within a turn.

    The algorithm supplies the rest.

    A pair has one type, so the algorithm's replaces any other. With no Architect, the first pass
    stands.
    """
    if all(role_name(unit.speaker) != ARCHITECT for unit in units):
        return list(first)

    def is_local(link: Choice) -> bool:
        return link.target - link.source < 2 or within_turn(units, link)

    kept = [link for link in first if relations[link.relation] != NARRATION or is_local(link)]
    added = [link for link in algorithm_1(units, first, relations) if not is_local(link)]
    by_pair = {(link.target, link.source): link for link in kept + added}
    return [by_pair[pair] for pair in sorted(by_pair)]
