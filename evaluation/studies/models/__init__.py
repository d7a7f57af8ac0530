from evaluation.studies.models.contents import (
    DELETED,
    Candidate,
    Edition,
    Exchange,
    Scenario,
    Shown,
    Study,
)
from evaluation.studies.models.people import Judgment, Participant, Sheet

__all__ = [
    "DELETED",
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
