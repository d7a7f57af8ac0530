"""The world around an utterance, with its own search for where the target fits."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from parser_worker.ml.literal.reading import LastMove, Spot, Stance

Blocks = Mapping[Spot, str]


def apart(one: Spot, other: Spot) -> int:
    return sum(abs(a - b) for a, b in zip(one, other, strict=True))


def touching(seeds: Collection[Spot], spots: Collection[Spot]) -> set[Spot]:
    """The seeds, and the spots that are joined to them face to face."""
    found = set(seeds)
    while more := {spot for spot in spots if spot not in found and any(apart(spot, near) == 1 for near in found)}:
        found |= more
    return found


def _turns(target: Blocks) -> Iterator[Blocks]:
    for _ in range(4):
        target = {(-z, y, x): colour for (x, y, z), colour in target.items()}
        yield target


def best_fits(built: Blocks, target: Blocks) -> tuple[int, list[Blocks]]:
    """The fewest placements and removals that finish the job, and each position of the target that needs no more."""
    positions = []
    for turned in _turns(target):
        xs, _, zs = zip(*turned, strict=True)
        shared = Counter(
            (x - a, z - c)
            for (x, y, z), colour in built.items()
            for (a, b, c), wanted in turned.items()
            if y == b and colour == wanted
        )
        shifts = product(range(-5 - min(xs), 6 - max(xs)), range(-5 - min(zs), 6 - max(zs)))
        positions += [(shared[shift], shift, turned) for shift in shifts]
    most = max(count for count, _, _ in positions)
    fits: list[Blocks] = [
        {(x + dx, y, z + dz): colour for (x, y, z), colour in turned.items()}
        for count, (dx, dz), turned in positions
        if count == most
    ]
    return len(built) + len(target) - 2 * most, fits


@dataclass(frozen=True)
class Scene:
    target: Blocks
    world: Blocks  # in order of placement
    earlier: Blocks  # the world when the Architect last spoke
    heard: list[str]  # what the Builder has said since
    last: LastMove | None
    stance: Stance
    earlier_yaw: float | None = None  # when the Architect last spoke

    @cached_property
    def _best(self) -> tuple[int, list[Blocks]]:
        return best_fits(self.world, self.target)

    @property
    def distance(self) -> int:
        return self._best[0]

    @property
    def fits(self) -> list[Blocks]:
        return self._best[1]

    def wrong(self, fit: Blocks) -> set[Spot]:
        return {spot for spot, colour in self.world.items() if fit.get(spot) != colour}

    def supports_needed(self, spot: Spot) -> int:
        return min([spot[1] - 1, *(apart(spot, block) - 1 for block in self.world)])

    def could_come_next(self, colour: str) -> bool:
        """Whether a missing block of this colour is as easy to reach as any, or can be reached only by supports."""
        for fit in self.fits:
            missing = [spot for spot in fit if spot not in self.world]
            if any(
                fit[spot] == colour and (not self.supports_needed(spot) or self.floats(spot, fit)) for spot in missing
            ):
                return True
        return False

    def floats(self, spot: Spot, fit: Blocks) -> bool:
        """Whether no chain of the target's own blocks leads here from the ground or from a correct block."""
        return not any(other[1] == 1 or self.world.get(other) == fit[other] for other in touching([spot], fit))

    def is_new_support_for(self, spot: Spot) -> bool:
        """Whether the spot touches a block that was just placed, and is outside the target."""
        new = [block for block, colour in self.world.items() if self.earlier.get(block) != colour]
        return any(apart(block, spot) == 1 and all(block not in fit for fit in self.fits) for block in new)

    def latest_moves_right(self) -> bool | None:
        """Whether all that changed since the Architect spoke suits one best fit. None if nothing changed."""
        placed = {spot for spot, colour in self.world.items() if self.earlier.get(spot) != colour}
        gone = self.earlier.keys() - self.world.keys()
        if not placed and not gone:
            return None
        if any(fit.get(spot) == self.earlier[spot] for fit in self.fits for spot in gone):
            return False
        # A new block does not become right by making an older one wrong.
        fewest = min(len(self.wrong(fit) - placed) for fit in self.fits)
        kindest = (fit for fit in self.fits if len(self.wrong(fit) - placed) == fewest)
        return any(self.wrong(fit) & placed <= self._props(fit) for fit in kindest)

    def _props(self, fit: Blocks) -> set[Spot]:
        """Blocks outside the target that were all that a correct one had to rest on."""
        wrong, order = self.wrong(fit), list(self.world)
        spare = wrong - fit.keys()
        props: set[Spot] = set()
        for age, spot in enumerate(order):
            held_by = {older for older in order[:age] if apart(older, spot) == 1}
            if spot not in wrong and spot[1] > 1 and held_by <= spare:
                props |= held_by
        return touching(props, spare)
