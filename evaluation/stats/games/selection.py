"""Which games a number is of. The tables and the list behind each number both ask here."""

from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from annotator.errors import UserError
from annotator.world.turns import Player
from evaluation.protocol.game_rules import Outcome
from evaluation.stats.games.measures import NO_GAMES, Measure, all_measures
from evaluation.stats.games.record import GameRecord, RoomRecord
from evaluation.stats.resampling import Floats, Ints, tidy
from evaluation.stats.tables import Cell, mean_cell

Players = Literal["", "with-excluded", "without-unblinded"]
VARIANTS: dict[Players, str] = {
    "with-excluded": "with the excluded players",
    "without-unblinded": "without reviewers and managers",
}
_TAIL = 0.025  # of a 95% interval, at each end


class Selection(Struct, frozen=True):
    system: str = ""
    versus: str = ""  # then both systems' games, on the targets where each has the measure
    players: Players = ""
    outcome: Outcome | Literal["", "apart", "any"] = ""  # by default, those that count
    measure: str = ""  # only the games that have it
    only: bool = False  # and only where it is not 0
    role: Player | Literal[""] = ""  # whose seat the measure reads


def _has_outcome(game: GameRecord, wanted: str) -> bool:
    if wanted in ("", "apart"):
        return game.is_void == bool(wanted)
    return wanted in ("any", game.outcome)


def _exact(cell: Cell) -> Cell:
    """If all or none succeed, resampling shows nothing. This is Clopper and Pearson's interval.

    Each target is one trial, so it holds however alike one target's games are.
    """
    if not cell.clusters or cell.count not in (0, cell.n):
        return cell
    bound = tidy(100 * _TAIL ** (1 / cell.clusters))
    low, high = (bound, 100.0) if cell.count else (0.0, tidy(100 - bound))
    return replace(cell, low=low, high=high, reason=None)


class Games:
    """A room's games, of some of its players."""

    def __init__(self, record: RoomRecord, players: Players = "") -> None:
        self.record = record
        self.design = record.design
        self.measures = {each.key: each for each in all_measures(record.design)}
        self.by_system: dict[str, list[GameRecord]] = {name: [] for name in record.line_ups}
        for game in record.games:
            is_out = players != "with-excluded" and record.is_set_aside(game)
            if not (is_out or (players == "without-unblinded" and game.is_unblinded)):
                self.by_system[record.system_of(game)].append(game)
        shapes = sorted({game.shape for game in record.games})
        self._clusters = {shape: number for number, shape in enumerate(shapes)}
        self._usual_role = next(iter(record.people_roles), "builder")

    def of(self, system: str = "", outcome: str = "") -> list[GameRecord]:
        lists = [self.by_system[system]] if system else self.by_system.values()
        return [game for games in lists for game in games if _has_outcome(game, outcome)]

    def clusters(self, games: list[GameRecord]) -> Ints:
        return np.array([self._clusters[game.shape] for game in games], dtype=np.int64)

    def values(self, measure: Measure, games: list[GameRecord], role: str = "") -> Floats:
        """NaN where a game lacks it."""
        role = role or self._usual_role
        return np.array([measure.of(game, game.seat(role)) for game in games], dtype=np.float64)

    def cell(self, measure: Measure, games: list[GameRecord], role: str = "") -> Cell:
        values = self.values(measure, games, role)
        count = int((values > 0).sum()) if measure.is_share else None
        cell = mean_cell(values, self.clusters(games), self.record.seed, count)
        if cell.value is None:
            return replace(cell, reason=measure.lacking if games else NO_GAMES)
        return _exact(cell) if measure.is_share else cell

    def by_target(self, measure: Measure, system: str) -> Floats:
        """The system's mean on each target, which is NaN where it has none."""
        games = self.of(system)
        values = self.values(measure, games)
        known = ~np.isnan(values)
        clusters = self.clusters(games)[known]
        size = len(self._clusters)
        counts = np.bincount(clusters, minlength=size)
        return np.bincount(clusters, values[known], size) / np.where(counts, counts, np.nan)

    def select(self, wanted: Selection) -> list[GameRecord]:
        for name in filter(None, (wanted.system, wanted.versus)):
            if name not in self.by_system:
                raise UserError(f"This room has no system “{name[:100]}”.")
        if wanted.measure and wanted.measure not in self.measures:
            raise UserError(f"This room has no measure “{wanted.measure[:100]}”.")
        games = self._measured(wanted.system, wanted)
        if wanted.versus and wanted.system not in ("", wanted.versus):
            rivals = self._measured(wanted.versus, wanted)
            shared = {game.shape for game in games} & {game.shape for game in rivals}
            paired = (game for game in (*games, *rivals) if game.shape in shared)
            return sorted(paired, key=lambda game: (game.target, game.number))
        return sorted(games, key=lambda game: game.number)

    def _measured(self, system: str, wanted: Selection) -> list[GameRecord]:
        games = self.of(system, wanted.outcome)
        if not wanted.measure:
            return games
        values = self.values(self.measures[wanted.measure], games, wanted.role)
        kept = values > 0 if wanted.only else ~np.isnan(values)
        return [game for game, is_kept in zip(games, kept, strict=True) if is_kept]
