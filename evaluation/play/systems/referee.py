"""Each worker takes the turns of systems that are due. They are too many and too short for jobs.

The match's row is the truth, as a job's is. A worker claims a turn by conditional update, and keeps
putting `due` off while it works. If it dies, the turn falls due again.
"""

import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor
from secrets import token_hex

from django.conf import settings
from django.db import close_old_connections, connection
from django.db.models import QuerySet
from django.utils import timezone

from annotator.site.prepared import Blank, Prepared
from evaluation.play.models import Match
from evaluation.play.systems.replying import Turn

logger = logging.getLogger(__name__)

MOST_AT_ONCE = 24  # turns, which mostly wait. Each has a connection to the database.
_LOOK_SECONDS = 0.2
_RETRY_SECONDS = 2
_LEASE = settings.SILENCE / 3


@Prepared
def _due(now: Blank) -> QuerySet[Match, tuple[int]]:
    return Match.objects.filter(outcome="", due__lte=now).order_by("due").values_list("pk")


def claim(match: int) -> str:
    """The turn's token, or nothing if another worker was first."""
    token = token_hex(8)
    now = timezone.now()
    due = Match.objects.filter(pk=match, outcome="", due__lte=now)
    return token if due.update(turn=token, due=now + _LEASE) else ""


def take_turn(match: int, token: str) -> None:
    found = Match.objects.select_related("room__source", "goal__target").filter(turn=token)
    if own := found.filter(pk=match).first():
        own.goal.room = own.room
        Turn(own, token).take()


def _in_thread(match: int, token: str) -> None:
    try:
        take_turn(match, token)
    except Exception:
        logger.exception("A system's turn was lost, and will be taken again")
    finally:
        connection.close()


class Referee:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(MOST_AT_ONCE)
        self._turns: dict[str, Future[None]] = {}
        self._renewed = time.monotonic()

    def look(self) -> None:
        self._turns = {token: turn for token, turn in self._turns.items() if not turn.done()}
        if self._turns and time.monotonic() - self._renewed > _LEASE.total_seconds() / 3:
            self._renewed = time.monotonic()
            held = Match.objects.filter(outcome="", turn__in=self._turns)
            held.update(due=timezone.now() + _LEASE)
        for (match,) in _due(timezone.now())[: MOST_AT_ONCE - len(self._turns)]:
            if token := claim(match):
                self._turns[token] = self._threads.submit(_in_thread, match, token)


def keep_refereeing() -> None:
    referee = Referee()
    while True:
        try:
            referee.look()
        except Exception as error:  # without this thread, no system would ever reply again
            logger.warning("Systems cannot take their turns: %s", error)
            close_old_connections()
            time.sleep(_RETRY_SECONDS)
        time.sleep(_LOOK_SECONDS)
