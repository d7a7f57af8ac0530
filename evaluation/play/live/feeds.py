"""The matches that this process streams. One thread reads the database for all of them."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from django.db import close_old_connections, connection
from django.db.models import QuerySet

from annotator.site.prepared import Blank, Prepared
from annotator.world.game import Pose
from evaluation.play.live.signals import listen
from evaluation.play.models import Match, Seat, Step

logger = logging.getLogger(__name__)

LOOK_SECONDS = 0.2  # between looks for changes of which no word has come
_EAGER_SECONDS = 0.05  # while a system is to reply, since without Redis a worker can send no word
_SEATS_SECONDS = 1


@Prepared
def _match(pk: Blank) -> QuerySet[Match]:
    return Match.objects.filter(pk=pk)


@Prepared
def _steps(match: Blank, first: Blank) -> QuerySet[Step]:
    return Step.objects.filter(match=match, number__gte=first).order_by("number")


@dataclass
class Feed:
    """A match as it was last read. Hold `news` to read it, and wait on that for a change."""

    match: Match
    steps: list[Step] = field(default_factory=list)
    seen: dict[str, datetime] = field(default_factory=dict)  # its people, by role
    pose: Pose | None = None
    is_gone: bool = False
    news: threading.Condition = field(default_factory=threading.Condition)

    @classmethod
    def of(cls, match: Match) -> "Feed":
        feed = cls(match, pose=match.pose)
        feed.read()
        feed.seen = dict(match.seats.exclude(visitor=None).values_list("role", "seen"))
        return feed

    def read(self) -> None:
        """The match comes first, so that an ending never arrives ahead of the steps before it."""
        match = _match.first(self.match.pk)
        known = len(self.steps)
        steps = _steps(match.pk, known) if match and match.length > known else []
        with self.news:
            self.is_gone = match is None
            if match:
                if match.pose_data != self.match.pose_data:
                    self.pose = match.pose
                self.match = match
                self.steps.extend(steps)
            self.news.notify_all()

    @property
    def mark(self) -> tuple[object, ...]:
        """As `Feeds` asks for it."""
        return self.match.length, self.match.outcome, self.match.heard


class Feeds:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._feeds: dict[int, Feed] = {}
        self._watchers: Counter[int] = Counter()
        self._changed: set[int] = set()
        self._wake = threading.Event()
        self._is_started = False

    @contextmanager
    def watching(self, fresh: Feed) -> Iterator[Feed]:
        """Gives the feed that the match's other streams share, if there is one."""
        pk = fresh.match.pk
        with self._lock:
            feed = self._feeds.setdefault(pk, fresh)
            self._watchers[pk] += 1
            if not self._is_started:
                self._is_started = True
                listen(self._hear)
                threading.Thread(target=self._keep_reading, daemon=True).start()
        self._hear(pk, None)
        try:
            yield feed
        finally:
            with self._lock:
                self._watchers[pk] -= 1
                if not self._watchers[pk]:
                    del self._watchers[pk], self._feeds[pk]

    def _hear(self, match: int, pose: Pose | None) -> None:
        if not (feed := self._feeds.get(match)):
            return
        if pose:
            with feed.news:
                feed.pose = pose
                feed.news.notify_all()
        else:
            with self._lock:
                self._changed.add(match)
            self._wake.set()

    def _keep_reading(self) -> None:
        looked = 0.0
        counted = 0.0
        pause = LOOK_SECONDS
        while True:
            if not self._feeds:
                connection.close()
            self._wake.wait(pause if self._feeds else None)
            self._wake.clear()
            with self._lock:
                feeds = dict(self._feeds)
                changed = self._changed & feeds.keys()
                self._changed = set()
            try:
                for pk in changed:
                    feeds[pk].read()
                awaits_system = any(feed.match.due for feed in feeds.values())
                pause = _EAGER_SECONDS if awaits_system else LOOK_SECONDS
                if time.monotonic() - looked >= pause:
                    looked = time.monotonic()
                    _look_for_changes(feeds)
                if time.monotonic() - counted >= _SEATS_SECONDS:
                    counted = time.monotonic()
                    _look_for_people(feeds)
            except Exception as error:  # without this thread, no game would be heard of again
                logger.warning("Games cannot be read from the database: %s", error)
                close_old_connections()


def _look_for_changes(feeds: dict[int, Feed]) -> None:
    rows = Match.objects.filter(pk__in=feeds).values_list("pk", "length", "outcome", "heard")
    marks = {pk: tuple(mark) for pk, *mark in rows}
    for pk, feed in feeds.items():
        if marks.get(pk) != feed.mark:
            feed.read()


def _look_for_people(feeds: dict[int, Feed]) -> None:
    seats = Seat.objects.filter(match__in=feeds).exclude(visitor=None)
    for pk, role, seen in seats.values_list("match", "role", "seen"):
        with feeds[pk].news:
            feeds[pk].seen[role] = seen


FEEDS = Feeds()
