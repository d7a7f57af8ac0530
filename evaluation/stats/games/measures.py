"""What is measured of one game. A figure is the mean of a measure over some games."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from annotator.rubrics.rubric import Criterion, chosen
from evaluation.protocol.rooms import RoomDesign
from evaluation.stats.games.record import GameRecord, SeatRecord
from evaluation.stats.tables import Column, Unit

NO_GAMES = "no games"
_NO_ANSWERS = "no answers"


@dataclass(frozen=True)
class Measure:
    key: str
    label: str
    unit: Unit
    of: Callable[[GameRecord, SeatRecord], float | None]  # None leaves the game out
    lacking: str = NO_GAMES  # why it is undefined when it leaves every game out
    is_share: bool = False  # it is 100 or 0

    def column(self, label: str = "") -> Column:
        """A share opens the games of its numerator."""
        items = {"measure": self.key, **({"only": "1"} if self.is_share else {})}
        return Column(label or self.label, self.unit, {**items}, self.key, self.key)


FINISHED = Measure(
    "finished",
    "Finished (%)",
    "percent",
    lambda game, _: 100 * (game.outcome == "finished"),
    is_share=True,
)
LEFT = Measure(
    "left",
    "Distance left (%)",
    "percent",
    lambda game, _: 100 * game.course.end / game.course.start,
)
ANSWERED = Measure(
    "answered", "Answered (%)", "percent", lambda _, seat: 100 * bool(seat.answers), is_share=True
)
FAILED = Measure(
    "failed",
    "Failed (% of games)",
    "percent",
    lambda game, seat: 100 * (game.outcome == "system_failed" and game.seat(game.ended_by) is seat),
    is_share=True,
)


def lengths(design: RoomDesign) -> list[Measure]:
    """Of all games."""
    time = Measure("time-all", "Time (s)", "amount", lambda game, _: game.seconds)
    if design.cast == "systems":
        time = replace(time, label="Computing time (s)", unit="mean")
    return [
        time,
        Measure("turns-all", "Turns", "amount", lambda game, _: game.course.turns),
        Measure("moves-all", "Moves", "amount", lambda game, _: game.course.moves),
        Measure("messages-all", "Messages", "amount", lambda game, _: game.course.messages),
    ]


def when_finished(measure: Measure) -> Measure:
    def of(game: GameRecord, seat: SeatRecord) -> float | None:
        return measure.of(game, seat) if game.outcome == "finished" else None

    return replace(measure, key=measure.key.removesuffix("-all"), of=of, lacking="none finished")


def _tokens(key: str, label: str, count: Callable[[SeatRecord], int]) -> Measure:
    def of(_: GameRecord, seat: SeatRecord) -> float | None:
        return count(seat) if seat.tokens_in or seat.tokens_out else None

    return Measure(key, label, "amount", of, "none reported")


REPLIES = Measure("replies", "Replies", "amount", lambda _, seat: seat.replies)
THINKING = Measure("thinking", "Computing time (s)", "mean", lambda _, seat: seat.thinking)
LATE = Measure("late", "Late replies", "mean", lambda _, seat: seat.late)
IMPOSSIBLE = Measure("impossible", "Impossible moves", "mean", lambda _, seat: seat.impossible)
TOKENS = [
    _tokens("tokens-in", "Tokens in", lambda seat: seat.tokens_in),
    _tokens("tokens-out", "Tokens out", lambda seat: seat.tokens_out),
]


def given(question: Criterion, seat: SeatRecord) -> list[str]:
    return [each for each in chosen((seat.answers or {}).get(question.name)) if each]


def replied(question: Criterion) -> Measure:
    """It only picks out the games with an answer."""

    def of(_: GameRecord, seat: SeatRecord) -> float | None:
        return 1 if given(question, seat) else None

    return Measure(f"q-{question.name}", question.label, "count", of, _NO_ANSWERS)


def rating(question: Criterion) -> Measure:
    points = {each.label: int(each.label) for each in question.options if not each.outside_order}

    def of(_: GameRecord, seat: SeatRecord) -> float | None:
        return next(map(points.get, given(question, seat)), None)

    return Measure(f"q-{question.name}-mean", question.label, "mean", of, _NO_ANSWERS)


def option_shares(question: Criterion) -> list[Measure]:
    def of(label: str, _: GameRecord, seat: SeatRecord) -> float | None:
        answer = given(question, seat)
        return 100 * (label in answer) if answer else None

    return [
        Measure(f"q-{question.name}-{n}", label, "percent", partial(of, label), _NO_ANSWERS, True)
        for n, label in enumerate(question.labels, 1)
    ]


def scales(design: RoomDesign) -> list[Criterion]:
    return [each for each in design.questions if each.kind == "scale"]


def all_measures(design: RoomDesign) -> Iterator[Measure]:
    yield from (FINISHED, LEFT, ANSWERED, FAILED, REPLIES, THINKING, LATE, IMPOSSIBLE, *TOKENS)
    yield from lengths(design)
    yield from map(when_finished, lengths(design))
    yield from map(rating, scales(design))
    for question in design.questions:
        yield replied(question)
        yield from option_shares(question)
