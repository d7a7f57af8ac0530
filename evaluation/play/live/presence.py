"""Who is still there. A player's page says so every few seconds."""

from datetime import timedelta

from django.utils import timezone

from annotator.world.game import Pose
from evaluation.play.live.playing import BREAK, changing, end, hear
from evaluation.play.models import Match, Seat

# Longer than most outages, since with no server nobody is heard from either.
ABANDONED_AFTER = timedelta(minutes=30)


def note_presence(*, seat: Seat, pose: Pose | None = None) -> None:
    """A partner's silence counts only while this player is connected. An outage ends nothing."""
    match = seat.match
    with changing(match):
        hear(seat, pose)
        if match.outcome:
            return
        people = {each.pk: each for each in match.seats.exclude(visitor=None)}
        own = people.pop(seat.pk)
        now = timezone.now()
        if now - own.seen > BREAK:
            own.since = now
        own.seen = now
        own.save(update_fields=["since", "seen"])
        for partner in people.values():
            silence = now - max(partner.seen, own.since)
            if silence.total_seconds() > match.room.design.absence_seconds:
                end(match, "left", partner.part)


def end_abandoned() -> None:
    """A chore. The clock stops when its people were last heard from."""
    silent = Match.objects.filter(outcome="", heard__lt=timezone.now() - ABANDONED_AFTER)
    for match in silent.select_related("room"):
        with changing(match):
            silence = timezone.now() - match.heard
            if silence > ABANDONED_AFTER and not match.outcome:
                match.paused += silence.total_seconds()
                end(match, "abandoned")
