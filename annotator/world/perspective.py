"""Directions as the Builder sees them, with their yaw rounded to a quarter turn."""

from annotator.world.blocks import Cell

# The (x, z) step straight ahead at yaw 0, 90, 180 and 270.
_AHEAD = ((0, 1), (-1, 0), (0, -1), (1, 0))


def normalise_yaw(yaw: float) -> float:
    return (yaw + 180) % 360 - 180


def _ahead(yaw: float) -> tuple[int, int]:
    return _AHEAD[int((yaw + 45) // 90) % 4]


def to_view(offset: Cell, yaw: float) -> Cell:
    """A world offset (x, y, z) as (right, up, forward)."""
    x, y, z = offset
    ahead_x, ahead_z = _ahead(yaw)
    return (z * ahead_x - x * ahead_z, y, x * ahead_x + z * ahead_z)


def from_view(view: Cell, yaw: float) -> Cell:
    """(right, up, forward) as a world offset (x, y, z)."""
    right, up, forward = view
    ahead_x, ahead_z = _ahead(yaw)
    return (forward * ahead_x - right * ahead_z, up, forward * ahead_z + right * ahead_x)
