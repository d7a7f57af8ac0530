"""Sorting units into the three kinds that the parser knows, whatever the speakers are called."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from annotator.sdrt.casting import role_name
from annotator.sdrt.graph import Unit
from annotator.world.game import ARCHITECT, BUILDER


class Kind(IntEnum):
    ARCHITECT = 0
    BUILDER = 1
    ACTION = 2


def number_speakers(units: Sequence[Unit]) -> NDArray[np.int64]:
    """Each unit's speaker, numbered in order of appearance."""
    numbers: dict[str, int] = {}
    speakers = [numbers.setdefault(_name(unit), len(numbers)) for unit in units]
    return np.array(speakers, dtype=np.int64)


def unit_kinds(units: Sequence[Unit]) -> NDArray[np.int64]:
    builders = _builders(units)
    kinds = []
    for unit in units:
        role = Kind.BUILDER if _role(unit) in builders else Kind.ARCHITECT
        kinds.append(Kind.ACTION if unit.is_action else role)
    return np.array(kinds, dtype=np.int64)


def _name(unit: Unit) -> str:
    return unit.speaker.strip().casefold()


def _role(unit: Unit) -> str:
    return role_name(_name(unit))


def _builders(units: Sequence[Unit]) -> set[str]:
    names = {_role(unit) for unit in units}
    if known := {_role(unit) for unit in units if unit.is_action} | (names & {BUILDER.casefold()}):
        return known
    if ARCHITECT.casefold() in names:
        return names - {ARCHITECT.casefold()}
    # The Builder opens every game. In other corpora this marks who started the conversation.
    return {_role(unit) for unit in units[:1]}
