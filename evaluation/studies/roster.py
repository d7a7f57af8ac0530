"""What each evaluator of a study has done, and what that earns a crowd worker."""

from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_CEILING, Decimal
from typing import NamedTuple

from django.db.models import Count, Max, Q, Sum

from annotator.assignments.slots import open_claims
from evaluation.studies.control_counts import Met, controls_met
from evaluation.studies.models import Participant, Study
from evaluation.studies.screening import attempts_of
from evaluation.studies.selectors import latest_judgments, people_in

STATUSES = {
    "finished": "Finished",
    "out_of_work": "Ran out of work",
    "unfinished": "Not finished",
    "unqualified": "Did not qualify",
    "failed_controls": "Failed controls",
    "excluded": "Excluded",
    "declined": "Declined consent",
}
_CENT = Decimal("0.01")
_HOUR = 3600


@dataclass(frozen=True)
class Rates:
    """In whatever currency the manager pays."""

    reward: Decimal = Decimal(0)  # for each who is approved
    per_scenario: Decimal = Decimal(0)  # as a bonus
    hourly: Decimal = Decimal(0)  # the bonus is raised until the pay comes to this
    approve: tuple[str, ...] = ("finished",)  # statuses
    bonus: tuple[str, ...] = ("finished", "out_of_work")


@dataclass(frozen=True)
class Entry:
    person: Participant
    status: str
    judged: int
    skipped: int
    seconds: float  # active, in scenarios and in a qualification
    last: datetime | None
    met: Met
    rates: Rates

    @property
    def status_label(self) -> str:
        return STATUSES[self.status]

    @property
    def minutes(self) -> float:
        return self.seconds / 60

    @property
    def elapsed_minutes(self) -> float | None:
        """From their arrival to their last answer, with all reading and all breaks."""
        arrived = self.person.arrived
        return (self.last - arrived).total_seconds() / 60 if arrived and self.last else None

    @property
    def is_approved(self) -> bool:
        return self.status in self.rates.approve

    @property
    def reward(self) -> Decimal:
        return self.rates.reward if self.is_approved else Decimal(0)

    @property
    def bonus(self) -> Decimal:
        """Rounded up to a cent, so that nobody falls short of the hourly rate."""
        if self.status not in self.rates.bonus:
            return Decimal(0)
        # A browser reports the active time, and could claim more than has gone by.
        elapsed = self.elapsed_minutes
        seconds = self.seconds if elapsed is None else min(self.seconds, 60 * elapsed)
        short = self.rates.hourly * round(seconds) / _HOUR - self.reward
        return max(self.rates.per_scenario * self.judged, short).quantize(_CENT, ROUND_CEILING)

    @property
    def pay(self) -> Decimal:
        return self.reward + self.bonus

    @property
    def pay_per_hour(self) -> float | None:
        return float(self.pay) * _HOUR / self.seconds if self.seconds else None

    @property
    def can_be_paid(self) -> bool:
        """Through a crowd site, which knows them by an id. An erased person has none."""
        return self.person.user.is_guest and self.person.user.is_active


def _status(person: Participant, judged: int, task: int, is_over: bool) -> str:
    """They need not have opened their ending, or answered the last questionnaire."""
    if person.excluded:
        return person.ended or "excluded"
    if person.reached == "finished" or judged >= task:
        return "finished"
    if person.declined:
        return "declined"
    if judged and is_over and not person.study.design.limit:
        return "finished"
    is_closed = person.study.state == Study.State.CLOSED
    return person.reached or ("out_of_work" if is_over or is_closed else "unfinished")


class _Work(NamedTuple):
    judged: int = 0
    skipped: int = 0
    seconds: float = 0
    last: datetime | None = None


def _work(study: Study) -> dict[int, _Work]:
    """By the participants' ids."""
    totals = (
        latest_judgments(study)
        .values_list("sheet__participant")
        .annotate(
            judged=Count("pk", filter=Q(skipped="")),
            skips=Count("pk", filter=~Q(skipped="")),
            active=Sum("seconds"),
            last=Max("created"),
        )
    )
    return {row[0]: _Work._make(row[1:]) for row in totals}


def roster(study: Study, rates: Rates) -> list[Entry]:
    """A fixed number of queries, whatever the size."""
    work = _work(study)
    met = controls_met(study)
    size = study.count_offered()
    task = min(study.design.limit or size, size)
    is_over = _is_complete(study)

    def entry(person: Participant) -> Entry:
        own = work.get(person.pk, _Work())
        status = _status(person, own.judged, task, is_over)
        seconds = own.seconds + sum(each.seconds for each in attempts_of(person))
        last = max(filter(None, [own.last, person.stopped]), default=None)
        return Entry(person, status, own.judged, own.skipped, seconds, last, met[person.pk], rates)

    return [entry(person) for person in people_in(study)]


def _is_complete(study: Study) -> bool:
    return not study.items.filter(full=False).exists() and not open_claims(study.pk).exists()


def approval_list(entries: list[Entry]) -> str:
    """As Prolific's box for bulk approval takes it."""
    approved = (each for each in entries if each.can_be_paid and each.is_approved)
    return "\n".join(each.person.user.crowd_id for each in approved)


def bonus_list(entries: list[Entry]) -> str:
    """As Prolific's box for bulk bonuses takes it."""
    due = (each for each in entries if each.can_be_paid and each.bonus)
    return "\n".join(f"{each.person.user.crowd_id},{each.bonus:.2f}" for each in due)
