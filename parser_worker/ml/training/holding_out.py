"""Which dialogues to keep from a training, so that a score on them says how a parser does on new
ones."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from itertools import pairwise
from typing import NamedTuple

from annotator.errors import UserError
from annotator.sdrt.anchoring import squeeze
from annotator.sdrt.graph import Graph

_FEWEST_UNSEEN = 5  # a score on fewer says too little, so others are added
# Characters in two units in a row, from which dialogues do not share them by chance.
_DISTINCTIVE = 40
_STOCK = 20  # dialogues. A passage in more, or in most, is a stock phrase such as a bot's greeting.


class Kin(NamedTuple):
    family: str  # dialogues that share a passage, named by the first
    target: str = ""

    @property
    def cluster(self) -> str:
        return f"target {self.target}" if self.target else f"dialogue {self.family}"


def find_kin(graphs: Mapping[str, Graph], targets: Mapping[str, str]) -> dict[str, Kin]:
    """By dialogue id.

    Dialogues with no target may be overlapping windows on one chat, as Molweni's are.
    """
    having = defaultdict(set)
    for name in graphs.keys() - targets.keys():
        for first, second in pairwise(graphs[name].units):
            if len(passage := squeeze(first.text + second.text)) >= _DISTINCTIVE:
                having[passage].add(name)
    families = {name: {name} for name in graphs}
    for names in having.values():
        if 1 < len(names) <= min(_STOCK, max(2, len(graphs) // 2)):
            merged = {member for name in names for member in families[name]}
            families |= dict.fromkeys(merged, merged)
    return {name: Kin(min(families[name]), targets.get(name, "")) for name in graphs}


def _groups(kin: Mapping[str, Kin], key: Callable[[Kin], str]) -> list[set[str]]:
    """Shuffled by cluster, in an order that stays the same as dialogues are added."""
    groups = defaultdict(set)
    digests = {name: hashlib.sha256(kin[name].cluster.encode()).digest() for name in kin}
    for name in sorted(kin, key=lambda name: (digests[name], name)):
        groups[key(kin[name])].add(name)
    return list(groups.values())


def hold_out(
    kin: Mapping[str, Kin],
    share: float,
    *,
    seen: Collection[str] = (),
    held_before: Collection[str] = (),
) -> set[str]:
    """About a share of the dialogues, in whole families that the old weights have not `seen`.

    Those that were held out before come first. At least half of the new ones are left to learn
    from.
    """
    if not share:
        return set()
    families = _groups(kin, lambda each: each.family)
    if len(families) < 2:
        cure = "Add graphs, or hold out 0%."
        raise UserError(f"One dialogue cannot be both learned from and held out. {cure}")
    unseen = [family for family in families if family.isdisjoint(seen)]
    new = [family for family in unseen if family.isdisjoint(held_before)]
    chosen = [family for family in unseen if not family.isdisjoint(held_before)]
    chosen += new[: len(new) // 2]
    if sum(map(len, chosen)) < _FEWEST_UNSEEN:
        chosen += [family for family in families if not family.isdisjoint(seen)]
        chosen += new[len(new) // 2 :]
    held: set[str] = set()
    for family in chosen[: len(families) - 1]:
        if len(held) < max(1, round(share * len(kin))):
            held |= family
    return held


def deal_folds(kin: Mapping[str, Kin], count: int) -> list[set[str]]:
    """Folds of about the same size, of whole clusters.

    With fewer clusters than folds, there are fewer folds.
    """
    clusters = _groups(kin, lambda each: each.cluster)
    folds: list[set[str]] = [set() for _ in range(min(count, len(clusters)))]
    for cluster in sorted(clusters, key=len, reverse=True):
        min(folds, key=len).update(cluster)
    return folds
