"""Blocktalk's own games: a corpus with all that it says of itself, as JSON Lines."""

from annotator.formats.format import Format, Reader
from annotator.formats.game_names import OTHER_JSON
from annotator.formats.own_games.reading import add_games

_HEADER = r'\A[\s\[]*\{(?:\s*|[^\n]*)"blocktalk"\s*:\s*"?[0-9]+(?:\.[0-9]+)?"?\s*[,}]'
# A game in the first or second line, to say that the header is missing or lacks its version.
_GAME = r'\A\s*+(?:\{[^\n]*+\s++)??\{[^\n]*"events"\s*:\s*\[\s*\{\s*"kind"'

FORMAT = Format(
    "a file of Blocktalk games",
    '.jsonl that starts with {"blocktalk": 1, …}, as Blocktalk exports a corpus',
    readers=[Reader(rf"{OTHER_JSON}|.*\.(jsonl|ndjson)", add_games, mark=f"{_HEADER}|{_GAME}")],
)
