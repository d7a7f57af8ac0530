from evaluation.studies.models.contents import (
    ADDED,
    DELETED,
    REPEATED,
    Candidate,
    Scenario,
    Shown,
    Study,
)
from evaluation.studies.models.editions import Edition
from evaluation.studies.models.exchanges import Exchange
from evaluation.studies.models.people import Judgment, Participant, Sheet

__all__ = [
    "ADDED",
    "DELETED",
    "REPEATED",
    "Candidate",
    "Edition",
    "Exchange",
    "Judgment",
    "Participant",
    "Scenario",
    "Sheet",
    "Shown",
    "Study",
]
