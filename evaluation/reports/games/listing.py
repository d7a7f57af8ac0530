"""The games behind a number, as the page and the API list them."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from annotator.errors import UserError
from evaluation.play.models import Room
from evaluation.protocol.game_rules import OUTCOMES
from evaluation.stats.games.measures import NO_GAMES, given
from evaluation.stats.games.record import GameRecord, RoomRecord
from evaluation.stats.games.selection import VARIANTS, Games, Selection

ENDINGS = {
    "": "Those that count",
    "apart": "Those counted apart",
    "any": "All that ended",
    **{str(name): words.capitalize() for name, words in OUTCOMES.items()},
}


def selection_in(query: Mapping[str, Any]) -> Selection:
    fields = {name: query[name] for name in Selection.__struct_fields__ if query.get(name)}
    try:
        return msgspec.convert(fields, Selection, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"That address chooses no games: {str(error)[:200]}.") from None


def narrowing(games: Games, wanted: Selection) -> Iterator[str]:
    """What the page's form does not show of a selection."""
    if wanted.versus and wanted.system:
        yield f"with those of “{wanted.versus}”, on the targets that both have"
    if measure := games.measures.get(wanted.measure):
        if wanted.only:
            yield f"only those counted under “{measure.label}”"
        elif measure.lacking != NO_GAMES:
            yield f"only those with a value for “{measure.label}”"
    if wanted.players:
        yield VARIANTS[wanted.players]


def replays(room: Room, games: list[GameRecord]) -> dict[int, int | None]:
    """Each one's id in the corpus, by its number. There is none if nothing happened in it."""
    matches = room.matches.filter(number__in=[game.number for game in games])
    return dict(matches.values_list("number", "game"))


def _answers(record: RoomRecord, game: GameRecord) -> Iterator[tuple[str, list[Any]]]:
    for seat in map(game.seat, record.people_roles):
        answers = ((each, ", ".join(given(each, seat))) for each in record.design.questions)
        if said := [(question, answer) for question, answer in answers if answer]:
            yield seat.player, said


def shown_games(room: Room, record: RoomRecord, games: list[GameRecord]) -> list[dict[str, Any]]:
    ids = replays(room, games)
    return [
        {
            "game": game,
            "replay": ids.get(game.number),
            "outcome": OUTCOMES[game.outcome],
            "culprit": game.ended_by and game.seat(game.ended_by).player,
            "set_aside": record.is_set_aside(game),
            "answers": list(_answers(record, game)),
        }
        for game in games
    ]
