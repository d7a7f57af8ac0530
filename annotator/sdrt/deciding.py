"""The one rule by which a reviewer's decisions outlast a return.

What the reviewer decided stands, unless someone has since moved against it, and then it is a
dispute. What they left alone is as the new merge has it.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from annotator.sdrt.merge import Drawn, disputed

EARLIER_REVIEW = "earlier review"  # a side in disputes; no username has a space

Names = tuple[str, ...]
_Standing = Names | None  # who drew a disputed thing; empty if undisputed, and None if absent


class Versions(NamedTuple):
    now: _Standing
    before: _Standing
    after: _Standing

    def backers(self, people: Names) -> Names:
        """Those who have it now."""
        return _backers(self.now, people)


def _backers(standing: _Standing, people: Names) -> Names:
    return () if standing is None else tuple(name for name in people if name in standing) or people


def outcome(versions: Versions, people: Names, *, touched: bool) -> _Standing:
    now, before, after = versions
    backers = versions.backers(people)
    earlier = _backers(before, people)
    if not touched:
        return now
    if backers == earlier:
        return after
    if after is None:
        return backers if set(backers) - set(earlier) else None
    if after and EARLIER_REVIEW not in after:  # it was still in dispute
        return now
    if backers == people or (not after and set(backers) >= set(earlier)):
        return ()
    return (*backers, EARLIER_REVIEW)


def _as_one(twins: Sequence[Drawn]) -> Drawn:
    """Links or labels that have become the same, because their units have."""
    least_decided = {"suggested": 1, "disputed": 2}
    first: Drawn = min(twins, key=lambda each: (least_decided.get(each.origin, 0), repr(each)))
    if first.origin != "disputed":
        return first
    names: list[str] = [name for each in twins for name in each.drawn_by]
    return replace(first, drawn_by=tuple(dict.fromkeys((*first.drawn_by, *names))))


def _standing(drawn: Drawn | None) -> _Standing:
    if drawn is None:
        return None
    return drawn.drawn_by if drawn.origin == "disputed" else ()


def decided(twins: Mapping[str, Sequence[Drawn]], people: Names) -> tuple[Drawn, Names] | None:
    """A link or a label if it stays, and who is behind it, should it have to be disputed."""
    held = {name: _as_one(same) for name, same in twins.items()}
    now, before, after = map(held.get, Versions._fields)
    versions = Versions(_standing(now), _standing(before), _standing(after))
    standing = outcome(versions, people, touched=before != after)
    if standing is None:
        return None
    reviewed = before != after and versions.after == ()
    drawn = after if reviewed else now or after
    assert drawn is not None
    backers: Names = versions.backers(people)
    sides = (*backers, EARLIER_REVIEW) if reviewed else backers
    return disputed(drawn, standing) if standing else drawn, sides
