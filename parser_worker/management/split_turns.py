"""The turns that `generate` answers, and the lines that it writes for them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from annotator.corpus.models import Game
from annotator.sdrt.moves import spell_moves
from annotator.world.game import Moment, architect_turns
from annotator.world.outline import QUESTION, REMARK, RUN, outline_of
from annotator.world.turns import BuilderTurn, Player, builder_moment, builder_turns, turn_in_words
from evaluation.protocol.acts import read_act
from parser_worker.ml.chat.journal import Line, Place


def _builders_row(line: Line) -> dict[str, Any]:
    turn = BuilderTurn.coded(line.utterance)
    act = read_act(line.text)
    row = {"game": line.game, turn.kind: turn.number, "system": line.system}
    optional = {"text": act.text, "provenance": line.provenance}
    given = {name: value for name, value in optional.items() if value}
    return row | {"moves": spell_moves(act.moves)} | given


@dataclass(frozen=True)
class Turns:
    role: Player
    messages: bool = False  # the Builder's, beside the runs of moves

    def _starts(self, game: Game) -> dict[int, int]:
        """The index of each one's first event, by its number or code."""
        events = game.version.events
        if self.role == "architect":
            return dict(enumerate(architect_turns(events)))
        outline = outline_of(events)
        wanted = (RUN, QUESTION, REMARK) if self.messages else (RUN,)
        turns = builder_turns(events).items()
        return {turn.code: index for turn, index in turns if outline[index] in wanted}

    def places(self, games: Iterable[Game]) -> list[Place]:
        return [(game.name, number) for game in games for number in self._starts(game)]

    def moments(self, games: Iterable[Game]) -> Iterator[tuple[Place, Moment]]:
        for game in games:
            events = game.version.events
            backdrop = game.backdrop
            target = game.target_world
            for number, index in self._starts(game).items():
                if self.role == "builder":
                    yield (game.name, number), builder_moment(index, events, backdrop)
                else:
                    yield (game.name, number), Moment.before(index, events, target, backdrop)

    def named(self, place: Place) -> str:
        return f"{place[0]}, {turn_in_words(self.role, place[1])}"

    def file(self, lines: list[Line]) -> bytes:
        rows = map(_builders_row, lines) if self.role == "builder" else lines
        return msgspec.json.Encoder().encode_lines(rows)
