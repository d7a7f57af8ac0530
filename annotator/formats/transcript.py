"""The MDC's `dialogue-with-actions.txt`: each game's name, then a message or a move a line."""

import re
from dataclasses import dataclass, field
from itertools import chain

from annotator.errors import InputError
from annotator.formats.decoding import decode_text
from annotator.formats.files import File
from annotator.formats.format import Format, Reader
from annotator.formats.game_names import log_name_in, speaker_name, usual_name
from annotator.formats.material import Material, check_entry
from annotator.formats.strays import count_outside, note_outside
from annotator.limits import MAX_EVENTS, MAX_NAME
from annotator.sdrt.moves import COLOUR, read_colour, spell_colour
from annotator.wording import series
from annotator.world.arena import MDC_ARENA
from annotator.world.game import Event, Message, Move, Pick, Place

TOO_LONG = f"the game has more than the limit of {MAX_EVENTS:,} messages and moves."

_EMPTY = "it holds no messages and no moves."
_CHAT = re.compile(r"<([^<>]+)>\s?(.*)", re.DOTALL)
_AT = r"\s+".join(rf"{axis}\s*:\s*(-?[0-9]{{1,9}})(?:\.0+)?" for axis in "XYZ")
_BLOCK = rf"an?\s+({COLOUR})\s+block"
_MOVE = re.compile(rf"\[\s*Builder\s+(puts\s+down|picks\s+up)\s+{_BLOCK}\s+at\s+{_AT}\s*\]", re.I)
# A plain word is more likely the end of a wrapped message than a name.
_NAME = re.compile(r"(?=.*[\d_-])\w[\w.#-]{0,179}")
_LIKE_AN_EVENT = re.compile(r"<|\[?\s*(Architect|Builder)\b", re.I)
_MOVE_FORM = "[Builder puts down a red block at X:0 Y:1 Z:2]"
_LINE_FORMS = f"a game's name such as game-1, “<Speaker> text” or “{_MOVE_FORM}”"


def split_chat_line(line: str) -> tuple[str, str] | None:
    """The speaker and the text of `<Speaker> text`, which logs write too."""
    return (speaker_name(found[1]), found[2]) if (found := _CHAT.fullmatch(line)) else None


def read_move_line(line: str) -> Place | Pick | None:
    """The move that a transcript's line, or a GLOZZ unit, describes. It may have any colour."""
    if not (found := _MOVE.fullmatch(line.strip())):
        return None
    verb, colour, x, y, z = found.groups()
    kind = Place if verb.lower().startswith("puts") else Pick
    return kind(read_colour(colour), (int(x), int(y), int(z)))


def move_line(move: Place | Pick) -> str:
    verb = "puts down" if isinstance(move, Place) else "picks up"
    colour = spell_colour(move.colour)
    return "[Builder {} a {} block at X:{} Y:{} Z:{}]".format(verb, colour, *move.cell)


def _foreign_colour(move: Move, file: str, place: str) -> InputError:
    known = f"the MDC's colours, which are {series(list(MDC_ARENA.names))}"
    cure = "Give games of another world in Blocktalk's own format."
    return InputError(file, f"{move.colour[:40]!r} is not one of {known}. {cure}", place)


@dataclass
class _Game:
    name: str
    events: list[Event] = field(default_factory=list)
    fault: InputError | None = None  # the first

    def checked(self, file: str) -> list[Event]:
        if self.fault or not self.events:
            raise self.fault or InputError(file, _EMPTY, f"game {self.name}")
        return self.events


def _games(data: bytes, file: str, default_name: str) -> list[_Game]:
    games: list[_Game] = []
    lines = decode_text(data, file).rstrip().split("\n")
    for number, line in enumerate(map(str.strip, lines), 1):
        chat = split_chat_line(line)
        event: Event | None = Message(*chat) if chat else read_move_line(line)
        if event:
            games = games or [_Game(default_name)]
            games[-1].events.append(event)
            if isinstance(event, Move) and event.colour not in MDC_ARENA.names:
                games[-1].fault = games[-1].fault or _foreign_colour(event, file, f"line {number}")
            if len(games[-1].events) > MAX_EVENTS:
                raise InputError(file, TOO_LONG, f"line {number}")
        elif _NAME.fullmatch(line):
            games.append(_Game(usual_name(line)))
        elif line and (_LIKE_AN_EVENT.match(line) or (games and games[0].events)):
            fault = InputError(file, f"{line[:60]!r} is not {_LINE_FORMS}.", f"line {number}")
            if not games or number == len(lines):  # it is in no game, or the file is cut off
                raise fault
            games[-1].fault = games[-1].fault or fault
    if not games and any(lines):
        raise InputError(file, _EMPTY)
    if games and not games[-1].events:
        games[-1].checked(file)  # the file is cut off
    return games


def read_transcripts(data: bytes, file: str, default_name: str) -> list[tuple[str, list[Event]]]:
    """Each game with its name. A game that has no line with its name takes `default_name`.

    Other text above the first message or move is a title.
    """
    return [(game.name, game.checked(file)) for game in _games(data, file, default_name)]


def _add(material: Material, file: File, data: bytes) -> None:
    path = str(file.path)
    default_name = log_name_in(file.path.parent.name) or usual_name(file.path.stem)[:MAX_NAME]
    for game in _games(data, path, default_name):
        with material.document(file, "game", game.name):
            check_entry(game.name, game.checked(path), file)
            if material.transcripts.setdefault(game.name, game.events) != game.events:
                material.rivals[game.name] = path


def _give_way_to_logs(material: Material) -> None:
    """Two transcripts may disagree about a game that has a log, since neither is used."""
    for name in material.transcripts.keys() & material.logs.keys():
        del material.transcripts[name]
    for name in material.rivals.keys() & material.transcripts.keys():
        cause = f"it disagrees about {name} with another transcript of this import."
        raise InputError(material.rivals[name], cause)


def _finish(material: Material) -> None:
    _give_way_to_logs(material)
    games = chain(material.logs.items(), material.transcripts.items())
    note_outside({name: count_outside(events) for name, events in games}, "game")


FORMAT = Format(
    "a transcript",
    "dialogue-with-actions.txt, or any .txt of <Speaker> lines",
    readers=(
        Reader(r".*dialogue-with-actions.*\.txt", _add),
        Reader(r".*\.txt", _add, mark=r"(?m)^[ \t]*<[^<>\n]+>[ \t]", loose=True),
    ),
    finish=_finish,
)
