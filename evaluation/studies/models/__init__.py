from evaluation.studies.models.contents import (
    ADDED,
    DELETED,
    REPEATED,
    Candidate,
    Edition,
    Exchange,
    Scenario,
    Shown,
    Study,
)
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
