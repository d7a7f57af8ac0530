"""What a crowd worker's ending amounts to, and the code that it earns."""

from typing import Any, Protocol

from django.db import transaction
from msgspec.structs import replace

from annotator.assignments.slots import lock_pool
from evaluation.protocol.crowd import Completion, Crowd, Outcome
from evaluation.studies.models import Participant, Study
from evaluation.studies.serving import Ending, has_done_all

# A study with one code gives it at these endings, to anyone who has judged a scenario.
_WITH_ONE_CODE = ("finished", "done", "waiting", "closed", "excluded", "failed_controls")


def _has_finished(participant: Participant, ending: Ending, judged: int) -> bool:
    """The task is the study's limit of scenarios or, without one, all that there was for them."""
    study = participant.study
    if limit := study.design.limit:
        return judged >= min(limit, study.count_offered())
    return judged > 0 and (ending in ("finished", "done") or has_done_all(participant))


def outcome_of(participant: Participant, ending: Ending, judged: int) -> Outcome | None:
    """None while they can still come back and finish."""
    if ending in ("excluded", "declined", "unqualified", "failed_controls"):
        return ending
    if _has_finished(participant, ending, judged):
        return "finished"
    return None if ending in ("paused", "left") else "out_of_work"


class Paid(Protocol):
    """Someone's row in a pool with a crowd link."""

    reached: Any

    def save(self, *, update_fields: list[str]) -> None: ...


def note_outcome(participant: Paid, outcome: Outcome | None) -> None:
    """For the lists of whom to pay. Whoever has once finished stays so, though the study grows."""
    reached = outcome if outcome in ("finished", "out_of_work") else ""
    if participant.reached not in (reached, "finished"):
        participant.reached = reached
        participant.save(update_fields=["reached"])


def completion_for(
    crowd: Crowd, ending: Ending, outcome: Outcome | None, judged: int
) -> Completion | None:
    if crowd.endings is None:
        return crowd.finished if judged and ending in _WITH_ONE_CODE else None
    if outcome == "finished":
        return crowd.finished
    own: Completion | None = getattr(crowd.endings, outcome) if outcome else None
    return None if own == Completion() else own


@transaction.atomic
def set_codes(*, study: Study, crowd: Crowd) -> None:
    """The one part of a design that can change after it opens, since no judgment depends on it."""
    lock_pool(study)
    study.refresh_from_db(fields=["design_data"])  # the study may have grown meanwhile
    study.design = replace(study.design, crowd=crowd)
    study.save(update_fields=["design_data"])
