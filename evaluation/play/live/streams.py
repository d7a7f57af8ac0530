"""Server-sent events, by which a player's page hears of a match."""

import random
import time
from collections.abc import Iterator

import msgspec
from django.db import connection
from django.http import StreamingHttpResponse

from annotator.site.lanes import is_closing, standing_aside
from evaluation.play.live.feeds import FEEDS, Feed
from evaluation.play.live.updates import Watcher
from evaluation.play.models import Seat

BEAT_SECONDS = 5  # a page answers each beat, since browsers slow a hidden tab's own timers
LIFE_SECONDS = 55  # the browser then asks again, and so passes the access check again
_RECONNECT = b"retry: 100\n\n"


def _next_event(watcher: Watcher, feed: Feed, beat: float) -> bytes:
    """Waits for news, or until the next beat is due."""
    with feed.news:
        while not watcher.has_news(feed):
            if time.monotonic() >= beat or is_closing():
                return b""
            feed.news.wait(0.5)
        update = msgspec.json.encode(watcher.update(feed))
    return b"id: %d\ndata: %b\n\n" % (watcher.sent, update)


def _events(watcher: Watcher, fresh: Feed) -> Iterator[bytes]:
    yield _RECONNECT + _next_event(watcher, fresh, 0)
    if fresh.match.outcome:
        return
    connection.close()  # or every player would hold one of the database's few connections
    began = time.monotonic()
    beat = began
    with standing_aside(), FEEDS.watching(fresh) as feed:
        while time.monotonic() - began < LIFE_SECONDS and not (is_closing() or feed.is_gone):
            is_over = bool(feed.match.outcome)
            if time.monotonic() >= beat:
                # Streams that opened together, as after a restart, must not all beat together.
                beat = time.monotonic() + BEAT_SECONDS * random.uniform(0.5, 1.5)
                yield b"event: beat\ndata: {}\n\n"
            yield _next_event(watcher, feed, 0 if is_over else beat)
            if is_over:
                return


def stream(seat: Seat, first: int) -> StreamingHttpResponse:
    feed = Feed.of(seat.match)
    events = _events(Watcher(seat, min(first, len(feed.steps))), feed)
    response = StreamingHttpResponse(events, content_type="text/event-stream")
    response["X-Accel-Buffering"] = "no"  # for nginx
    return response
