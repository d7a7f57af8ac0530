"""How a study grew after it opened."""

from datetime import datetime

from msgspec import Struct


class Wave(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One addition. Waves count from 1, and what the study opened with is wave 0."""

    time: datetime
    scenarios: int = 0  # how many were added
    evaluators: int = 0  # how many were added for each scenario
    system: str = ""  # the one that was added
    beside: str = ""  # the old system that it is judged beside
    later_only: bool = False  # in games already used, only later moments could be drawn
    looked: bool = False  # whether results had been looked at first
