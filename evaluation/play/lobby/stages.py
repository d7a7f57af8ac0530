"""Where a person stands in a room. Their page and the API both show this."""

from typing import Literal, NamedTuple

from msgspec import Struct

from annotator.accounts.access import url
from annotator.assignments.models import Pool
from annotator.rubrics.rubric import Criterion
from evaluation.play.lobby.history import as_waiting, ledger_of, seats_of
from evaluation.play.lobby.questions import unanswered
from evaluation.play.models import Visitor
from evaluation.play.reach import reaches
from evaluation.protocol.crowd import Completion, Outcome
from evaluation.protocol.pairing import VOID, Ledger
from evaluation.studies.endings import completion_for, note_outcome

Stage = Literal["welcome", "warm_up", "ready", "waiting", "playing", "questions", "ended"]
Ending = Literal[
    "finished", "done", "unmatched", "paused", "closed", "excluded", "declined", "elsewhere"
]


class Standing(Struct, kw_only=True):
    """Nothing here names a system or a target."""

    stage: Stage
    played: int  # the games that have ended and count
    task: int | None  # the games that are asked of one person, if the room says
    page: str  # where a browser belongs now
    match: int | None = None  # being played, or asked about
    questions: tuple[Criterion, ...] = ()
    seconds_left: float | None = None  # of waiting
    ending: Ending | None = None
    outcome: Outcome | None = None  # what the ending amounts to for a crowd worker
    completion: Completion | None = None


class Outlook(NamedTuple):
    """What follows for a person from all the room's games, which are slow to read."""

    task: int | None
    has_game: bool

    @classmethod
    def of(cls, visitor: Visitor, ledger: Ledger) -> "Outlook":
        return cls(ledger.task, ledger.has_game_for(as_waiting(visitor)))


def _ending(visitor: Visitor, played: int, outlook: Outlook) -> Ending | None:
    room = visitor.room
    task, has_game = outlook
    if visitor.excluded:
        return "excluded"
    if task and played >= task:
        return "finished"
    if visitor.declined:
        return "declined"
    if not has_game:
        return "finished" if played and not task else "done"
    if room.state != Pool.State.OPEN:
        return "closed" if room.state == Pool.State.CLOSED else "paused"
    return "unmatched" if visitor.spell >= 60 * room.design.waiting_minutes else None


def _outcome(visitor: Visitor, ending: Ending) -> Outcome | None:
    """Whoever has once finished stays so, though a target is dealt again."""
    if ending in ("excluded", "declined"):
        return ending
    if "finished" in (ending, visitor.reached):
        return "finished"
    return None if ending in ("paused", "elsewhere") else "out_of_work"


def _end(visitor: Visitor, standing: Standing, ending: Ending) -> Standing:
    standing.stage = "ended"
    standing.ending = ending
    if visitor.user.is_guest and (codes := visitor.room.design.crowd):
        standing.outcome = outcome = _outcome(visitor, ending)
        note_outcome(visitor, outcome)
        if outcome and outcome != "declined" and codes.endings is None:
            has_earned = visitor.waited or visitor.seats.exists()
            standing.completion = codes.finished if has_earned else None
        else:
            standing.completion = completion_for(codes, "paused", outcome, judged=0)
    return standing


def _before_game(visitor: Visitor) -> Stage:
    design = visitor.room.design
    if (design.consent or design.instructions) and not visitor.consented:
        return "welcome"
    if design.warm_up and not visitor.warmed and design.cast != "builder":  # or they never build
        return "warm_up"
    return "waiting" if visitor.waiting_since else "ready"


def standing_of(visitor: Visitor, outlook: Outlook | None = None) -> Standing:
    room = visitor.room
    project = room.project
    outlook = outlook or Outlook.of(visitor, ledger_of(room))
    played = visitor.seats.exclude(match__outcome__in=["", *VOID]).count()
    page = url("room-work", project, room.pk)
    standing = Standing(stage=_before_game(visitor), played=played, task=outlook.task, page=page)
    under_way = seats_of(visitor.user_id, project.pk).filter(match__outcome="")
    if seat := under_way.select_related("match__room").first():
        if not reaches(visitor.user, seat.match.room):
            return _end(visitor, standing, "elsewhere")
        standing.stage = "playing"
        standing.match = seat.match_id
        standing.page = url("match", project, seat.match_id)
        return standing
    if seat := unanswered(visitor).first():
        standing.stage = "questions"
        standing.match = seat.match_id
        standing.page = url("match-questions", project, seat.match_id)
        standing.questions = room.design.questions
        return standing
    if ending := _ending(visitor, played, outlook):
        return _end(visitor, standing, ending)
    if standing.stage == "waiting":
        standing.seconds_left = round(60 * room.design.waiting_minutes - visitor.spell, 1)
    return standing
