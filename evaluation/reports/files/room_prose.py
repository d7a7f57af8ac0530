"""A methods paragraph, filled with one room's facts."""

from collections.abc import Iterator

from annotator.wording import counted, listed, series
from evaluation.play.systems.duets import MOST_IDLE_ROUNDS, MOST_ROUNDS
from evaluation.reports.files.prose import versions
from evaluation.stats.games.facts import RoomFacts, models_of
from evaluation.stats.games.record import RoomRecord
from evaluation.stats.games.results import CLOCKS, DISTANCE, EXACT
from evaluation.stats.games.selection import Games
from evaluation.stats.resampling import EXACT_CLUSTERS, FEW_CLUSTERS, FLIPS, RESAMPLES
from evaluation.stats.study_report import DEMO

_ALL = 100  # names that a sentence may list


def _systems(record: RoomRecord) -> str:
    models = models_of(Games(record))

    def named(name: str) -> str:
        played = [model for model in models.get(name, []) if model != name]
        return f"“{name}” ({', '.join(played)})" if played else f"“{name}”"

    return ", and ".join(
        f"{series([named(each.name) for each in record.design.entrants(role)], _ALL)} "
        f"as {role.capitalize()}"
        for role in record.system_roles
    )


def _setting(record: RoomRecord, facts: RoomFacts) -> Iterator[str]:
    design = record.design
    played = f"{counted(facts.games, 'game')} on {counted(facts.targets, 'target')}"
    played += f" of “{record.corpus}”, in Blocktalk {versions()['blocktalk']}"
    if design.cast == "systems":
        yield f"Pairs of systems played {played}: {_systems(record)}."
        yield (
            f"They took turns, for at most {MOST_ROUNDS} rounds, or until {MOST_IDLE_ROUNDS} in a "
            "row had brought no new state of the world."
        )
        return
    people = "One person" if facts.people == 1 else f"In all, {facts.people:,} people"
    partners = "in pairs" if design.cast == "people" else f"with {_systems(record)}"
    yield f"{people} played {played}, {partners}."
    limit = counted(design.game_minutes, "minute")
    yield f"Nobody met a target twice, and a game could last {limit}."
    if len(record.line_ups) > 1:
        yield (
            "Systems were dealt in balance and not named. Every reply was held back for at least "
            f"{design.reply_seconds:g} s, or for the slowest system's usual time, which "
            f"{facts.late:,} of {facts.replies:,} replies exceeded."
        )
    if design.questions:
        asked = listed([each.label for each in design.questions], _ALL)
        yield f"After each game, knowing its outcome, people were asked {asked}."


def _counting(record: RoomRecord, facts: RoomFacts) -> Iterator[str]:
    if facts.apart:
        yield (
            f"The counts leave out {counted(facts.apart, 'game')} (left by a player, abandoned "
            "or stopped). We also give the share finished with those as not finished."
        )
    if record.exclusions:
        reasons = "; ".join(dict.fromkeys(record.exclusions.values()))
        players = counted(len(record.exclusions), "player")
        lost = counted(facts.set_aside, "game")
        yield f"The counts are after excluding {players} with {lost} ({reasons})."
    if facts.unblinded:
        yield (
            f"Organisers or reviewers, who could look up targets and systems, played in "
            f"{counted(facts.unblinded, 'game')}."
        )
    if facts.failures:
        yield f"A system failed in {counted(facts.failures, 'game')}, counted as not finished."


def _statistics(record: RoomRecord, facts: RoomFacts) -> Iterator[str]:
    yield "A game was finished when the world matched the target."
    yield (
        "Time, turns (unbroken runs of one player's messages and moves) and moves are means, for "
        f"finished games and for all. {CLOCKS[record.design.cast]}"
    )
    yield f"{DISTANCE} It is carried forward after a game's end."
    few = f", which are fewer than the {FEW_CLUSTERS} that they need" * (
        facts.targets < FEW_CLUSTERS
    )
    people = " They treat the players as fixed." * bool(facts.people)
    yield (
        f"Intervals are 95% expanded percentile intervals from {RESAMPLES:,} bootstrap resamples "
        f"of the targets{few} (seed {record.seed}).{people} {EXACT}"
    )
    if len(record.line_ups) > 1:
        yield (
            "Systems were compared by their means on each target that both had played, with "
            f"two-sided paired permutation tests (exact up to {EXACT_CLUSTERS} targets, otherwise "
            f"{FLIPS:,} random flips) and Holm's correction over the pairs within each measure."
        )


def room_methods(record: RoomRecord, facts: RoomFacts) -> str:
    parts = (_setting, _counting, _statistics)
    said = [sentence for part in parts for sentence in part(record, facts)]
    return " ".join([DEMO, *said] if record.demo else said)
