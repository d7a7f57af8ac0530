"""All that a player is sent of a match. Nothing here names a system or a target."""

from typing import cast

from django.utils import timezone
from msgspec import Struct

from annotator.world.alignment import Aligner
from annotator.world.blocks import Block, to_blocks
from annotator.world.game import Event, Message, Place, Pose
from evaluation.play.live.feeds import Feed
from evaluation.play.models import BREAK, Seat
from evaluation.protocol.game_rules import Outcome, ending_in_words


class ShownStep(Struct):
    event: Event
    key: str  # of the player's own step, and otherwise empty


class Aim(Struct):
    """Only for the Architect, and for both once the game is over."""

    target: list[Block]  # turned and shifted to fit the world
    distance: int  # the blocks to place and to remove


class GameEnding(Struct):
    outcome: Outcome
    words: str


class Update(Struct):
    first: int  # the number of the first of `steps`, from 0
    steps: list[ShownStep]
    pose: Pose | None  # the Builder's
    partner_here: bool
    seconds_left: float
    aim: Aim | None  # null if it is as before, or not for this player
    ending: GameEnding | None


class Watcher:
    """Follows a match for one seat, and remembers what it has sent."""

    def __init__(self, seat: Seat, first: int = 0) -> None:
        self.sent = first
        self._seat = seat
        self._state: tuple[object, ...] | None = None
        self._aligner: Aligner | None = None
        self._aligned = 0  # steps
        self._layout = -1

    def _partner_here(self, feed: Feed) -> bool:
        """A system is, unless no worker takes its turn."""
        others = (seen for role, seen in feed.seen.items() if role != self._seat.role)
        return all(timezone.now() - time < BREAK for time in (*others, feed.match.due) if time)

    def _state_of(self, feed: Feed) -> tuple[object, ...]:
        gaze = feed.pose if self._seat.role == "architect" else None
        return gaze, self._partner_here(feed), feed.match.outcome

    def has_news(self, feed: Feed) -> bool:
        return len(feed.steps) > self.sent or self._state_of(feed) != self._state or feed.is_gone

    def _aim(self, feed: Feed) -> Aim | None:
        """Among tied alignments the one already shown stays, so that the overlay does not jump."""
        events = [step.event for step in feed.steps[self._aligned :]]
        moves = [event for event in events if not isinstance(event, Message)]
        self._aligned = len(feed.steps)
        if self._aligner is None:
            match = self._seat.match
            goal = match.goal
            self._aligner = Aligner(goal.backdrop.start, goal.target.world, match.room.arena)
        elif not moves:
            return None
        for move in moves:
            self._aligner.put(move.cell, move.colour if isinstance(move, Place) else None)
        best = self._aligner.best()
        if not best.has(self._layout):
            self._layout = int(best.ids[best.target.off_centre[best.ids].argmin()])
        place = int((best.ids == self._layout).argmax())
        return Aim(to_blocks(best.world(place)), best.distance)

    def update(self, feed: Feed) -> Update:
        """Hold the feed's `news`."""
        role = self._seat.role
        match = feed.match
        first = self.sent
        steps = [
            ShownStep(step.event, step.key if step.role == role else "")
            for step in feed.steps[first:]
        ]
        self.sent += len(steps)
        self._state = self._state_of(feed)
        ending = None
        if match.outcome:
            outcome = cast(Outcome, match.outcome)
            words = ending_in_words(outcome, is_own_doing=match.ended_by == role)
            ending = GameEnding(outcome, words)
        left = 60 * self._seat.match.room.design.game_minutes - match.clock
        return Update(
            first=first,
            steps=steps,
            pose=feed.pose,
            partner_here=self._partner_here(feed),
            seconds_left=round(max(0.0, left), 1),
            aim=self._aim(feed) if role == "architect" or ending else None,
            ending=ending,
        )
