"""Which pairs of units are worth scoring."""

import numpy as np
from numpy.typing import NDArray

from parser_worker.ml.bilstm.roles import Kind

NEAR = 12  # any pair
FROM_ACTION = 20  # also from the first unit
BETWEEN_ARCHITECT_UNITS = 40  # Narration joins the starts of long episodes
BACKWARDS = 2  # within one speaker's speech


def candidate_pairs(
    kinds: NDArray[np.int64], speakers: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The sources and the targets of the candidate links, as indices."""
    index = np.arange(len(kinds))
    distance = index[None, :] - index[:, None]
    architect = kinds == Kind.ARCHITECT
    action = kinds == Kind.ACTION
    reach = np.full(distance.shape, NEAR)
    reach[action | (index == 0)] = FROM_ACTION
    reach[np.outer(architect, architect)] = BETWEEN_ARCHITECT_UNITS
    one_voice = (speakers[:, None] == speakers[None, :]) & np.outer(~action, ~action)
    forward = (distance > 0) & (distance <= reach)
    backward = (distance < 0) & (distance >= -BACKWARDS) & one_voice
    sources, targets = np.nonzero(forward | backward)
    return sources.astype(np.int64), targets.astype(np.int64)
