"""Choosing scenarios to add to those that a study has."""

from collections import Counter
from collections.abc import Collection, Iterable

from evaluation.protocol.sampling import Turn, sample


def unused(turns: Iterable[Turn], present: Collection[Turn], *, later_only: bool) -> list[Turn]:
    """With `later_only`, none whose outcome one of the present scenarios shows."""
    reached: dict[str, int] = {}
    for turn in present if later_only else ():
        reached[turn.game] = max(reached.get(turn.game, -1), turn.moment)
    taken = set(present)
    return [
        turn for turn in turns if turn not in taken and turn.moment > reached.get(turn.game, -1)
    ]


def sample_more(
    turns: Collection[Turn], present: Iterable[Turn], count: int, seed: int
) -> list[Turn]:
    """It goes on spreading over the games, so those with the fewest scenarios come first."""
    used = Counter(turn.game for turn in present)
    rounds = {}
    for turn in sample(turns, len(turns), seed):
        rounds[turn] = used[turn.game]
        used[turn.game] += 1
    return sorted(rounds, key=rounds.__getitem__)[:count]
