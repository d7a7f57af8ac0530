"""Which dialogues to keep from a training. The games of one target stay together, as in the MDC's splits."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from annotator.errors import UserError

_FEWEST_UNSEEN = 5  # a score on fewer says too little, so others are added


def _shuffled(clusters: Mapping[str, str]) -> list[str]:
    """An order that stays the same as dialogues are added."""
    return sorted(clusters, key=lambda name: (hashlib.sha256(clusters[name].encode()).digest(), name))


def hold_out(
    clusters: Mapping[str, str], share: float, *, seen: Collection[str] = (), held_before: Collection[str] = ()
) -> set[str]:
    """Up to a share of the dialogues, given as ids with their clusters, that the old weights have not `seen`.

    Those that were held out before come first. At least half of the new ones are left to learn from.
    """
    if not share:
        return set()
    if len(clusters) < 2:
        raise UserError("One dialogue cannot be both learned from and held out. Add graphs, or hold out 0%.")
    wanted, order = min(max(1, round(share * len(clusters))), len(clusters) - 1), _shuffled(clusters)
    again = [name for name in order if name not in seen and name in held_before]
    new = [name for name in order if name not in seen and name not in held_before]
    chosen = again + new[: len(new) // 2]
    if len(chosen) < _FEWEST_UNSEEN:
        chosen += [name for name in order if name in seen] + new[len(new) // 2 :]
    return set(chosen[:wanted])


def deal_folds(clusters: Mapping[str, str], count: int) -> list[set[str]]:
    """Folds of about the same size. With fewer clusters than folds, there are fewer folds."""
    members, sizes = defaultdict(set), Counter(clusters.values())
    for name in _shuffled(clusters):
        members[clusters[name]].add(name)
    folds: list[set[str]] = [set() for _ in range(min(count, len(members)))]
    for cluster in sorted(members, key=lambda cluster: -sizes[cluster]):
        min(folds, key=len).update(members[cluster])
    return folds
