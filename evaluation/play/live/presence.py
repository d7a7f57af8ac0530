"""Who is still there. A player's page says so every few seconds."""

from datetime import timedelta

from django.utils import timezone

from annotator.world.game import Pose
from evaluation.play.live.playing import changing, end, hear
from evaluation.play.models import BREAK, Match, Seat
from evaluation.protocol.rooms import other_role

# Longer than most outages, since with no server nobody is heard from either.
ABANDONED_AFTER = timedelta(minutes=30)


def _silence_of_partner(seat: Seat) -> timedelta:
    """Within `changing`. It counts only while this player is connected, so an outage ends nothing.

    A system is silent while its turn is due and no worker takes it.
    """
    match = seat.match
    people = {each.pk: each for each in match.seats.exclude(visitor=None)}
    own = people.pop(seat.pk)
    now = timezone.now()
    if now - own.seen > BREAK:
        own.since = now
    own.seen = now
    own.save(update_fields=["since", "seen"])
    last = next((partner.seen for partner in people.values()), match.due or now)
    return now - max(last, own.since)


def note_presence(*, seat: Seat, pose: Pose | None = None) -> None:
    match = seat.match
    with changing(match):
        hear(seat, pose)
        patience = timedelta(seconds=match.room.design.absence_seconds)
        if not match.outcome and _silence_of_partner(seat) > patience:
            end(match, "left", other_role(seat.part))


def give_up(*, seat: Seat) -> None:
    """Whoever stops waiting for a partner who has lost touch has not given up on the structure."""
    match = seat.match
    with changing(match):
        if not match.outcome and _silence_of_partner(seat) > BREAK:
            end(match, "left", other_role(seat.part))
        end(match, "gave_up", seat.part)


def end_abandoned() -> None:
    """A chore."""
    silent = Match.objects.filter(outcome="", heard__lt=timezone.now() - ABANDONED_AFTER)
    for match in silent.select_related("room"):
        with changing(match):
            if timezone.now() - match.heard > ABANDONED_AFTER:
                end(match, "abandoned")
