"""What a room's figures rest on, and what a reader must know before quoting one."""

from collections.abc import Iterator

from msgspec import Struct

from annotator.wording import counted, listed, series
from evaluation.stats.games.selection import Games
from evaluation.stats.resampling import FEW_CLUSTERS
from evaluation.stats.study_facts import DEMO


class RoomFacts(Struct, frozen=True):
    planned: int
    ended: int  # the sum of the next three
    games: int  # that count
    apart: int  # left, abandoned or stopped
    set_aside: int  # with an excluded player
    targets: int  # of the games that count, as are the rest
    people: int
    unblinded: int  # games with a reviewer or a manager
    failures: int
    replies: int  # by systems
    late: int


def facts_of(games: Games) -> RoomFacts:
    record = games.record
    counting = games.of()
    systems = [game.seat(role) for game in counting for role in record.system_roles]
    return RoomFacts(
        planned=record.targets * len(games.by_system) * record.design.repeats,
        ended=len(record.games),
        games=len(counting),
        apart=len(games.of(outcome="apart")),
        set_aside=sum(map(record.is_set_aside, record.games)),
        targets=len({game.shape for game in counting}),
        people=len({game.seat(role).player for game in counting for role in record.people_roles}),
        unblinded=sum(game.is_unblinded for game in counting),
        failures=sum(game.outcome == "system_failed" for game in counting),
        replies=sum(seat.replies for seat in systems),
        late=sum(seat.late for seat in systems),
    )


def models_of(games: Games) -> dict[str, list[str]]:
    """The versions that played under each system's name."""
    found: dict[str, set[str]] = {}
    for game in games.of():
        for seat in map(game.seat, games.record.system_roles):
            found.setdefault(seat.player, set()).update(filter(None, [seat.model]))
    return {name: sorted(models) for name, models in sorted(found.items())}


def _of_systems(games: Games, facts: RoomFacts) -> Iterator[str]:
    if facts.failures:
        yield f"A system failed in {counted(facts.failures, 'game')}, counted as not finished."
    played = [{game.shape for game in games.of(system)} for system in games.by_system]
    if any(each != played[0] for each in played):
        yield (
            "The systems have not all played the same targets. Compare them by the tests, which "
            "use only shared targets."
        )
    if facts.late and len(played) > 1:
        yield (
            f"{facts.late:,} of the systems' {facts.replies:,} replies came later than the room's "
            "pace, which may have given a system away."
        )
    if changed := [name for name, models in models_of(games).items() if len(models) > 1]:
        yield f"More than one version played as {listed(changed)}. The table of games says which."


def notes_on(games: Games, facts: RoomFacts) -> Iterator[str]:
    record = games.record
    if record.demo:
        yield DEMO
    elif facts.games < facts.planned:
        yield f"The figures rest on {facts.games:,} of the {facts.planned:,} planned games."
    if 0 < facts.targets < FEW_CLUSTERS:
        targets = counted(facts.targets, "target")
        yield f"The games are on {targets}. Intervals need {FEW_CLUSTERS} to be reliable."
    if facts.people and facts.games > 2 * facts.people:
        yield (
            "Each person played several games, and intervals resample targets, not people. With "
            "other people, the figures could lie outside them."
        )
    if facts.apart:
        yield f"Counted apart, as left, abandoned or stopped: {counted(facts.apart, 'game')}."
    yield from _of_systems(games, facts)
    if facts.unblinded:
        yield (
            f"A reviewer or a manager played in {counted(facts.unblinded, 'game')}, and could "
            "look up targets and systems."
        )
    if record.exclusions:
        who = series([f"{name} ({reason})" for name, reason in record.exclusions.items()])
        yield f"Excluded, with {counted(facts.set_aside, 'game')}: {who}."
