"""Reading a table of model outputs or a list of scenarios, and matching its rows to the corpus."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal

from annotator.formats.corpora import Profile
from annotator.formats.tables import Row
from annotator.limits import MAX_LABEL
from annotator.notes import note
from annotator.spelling import caseless
from annotator.text import output_fault, text_fault
from annotator.wording import counted, listed
from annotator.world.acting import Act
from annotator.world.roles import MDC_ROLES
from annotator.world.turns import BuilderTurn, Player, turn_in_words
from evaluation.protocol.act_texts import UnreadableError, act_fault, act_in
from evaluation.protocol.acts import spell_act
from evaluation.protocol.output_files import output_rows
from evaluation.protocol.output_texts import output_texts
from evaluation.protocol.sampling import Turn

_KINDS: tuple[Literal["run", "message"], ...] = ("run", "message")
# What Excel and LibreOffice make of a text such as “=put it there”.
_FAILED_FORMULA = re.compile(r"#NAME\?|Err:5\d\d")


class Turns:
    """The scenarios that a study can draw on, by game name or dialogue id, in any letter case."""

    def __init__(
        self,
        turns: Sequence[Turn],
        dialogue_ids: Mapping[str, str],
        corpus: Profile | None = None,
        role: Player = "architect",
    ) -> None:
        self.role: Player = role
        self.all = turns
        self._corpus = corpus
        self._by_key = {(turn.game, turn.utterance): turn for turn in turns}
        corpora = {turn.game: turn.corpus for turn in turns}
        self._names: defaultdict[str, dict[str, str]] = defaultdict(dict)  # then by corpus
        for name, alias in dialogue_ids.items():
            self._names[caseless(alias)][corpora.get(name, "")] = name
        for name in dialogue_ids:
            self._names[caseless(name)] = {"": name}
        self._exact = dialogue_ids.keys()

    def _name(self, game: str) -> str:
        if game in self._exact:
            return game
        name, *others = [*self._names.get(caseless(game), {}).values()] or [""]
        if others:
            games = listed([name, *others])
            raise LookupError(f"{game!r} could be {games}, so choose a corpus or give the name")
        if not name:
            of = f"of {self._corpus.name}" if self._corpus else "that a study can use"
            raise LookupError(f"no game {of} is called {game!r}")
        return name

    def find(self, game: str, utterance: int) -> Turn:
        """Raises LookupError with the cause."""
        name = self._name(game)
        if (name, utterance) not in self._by_key:
            raise LookupError(f"{name} has no {self._lacking(utterance)}")
        return self._by_key[name, utterance]

    def _lacking(self, utterance: int) -> str:
        roles = self._corpus.roles if self._corpus else MDC_ROLES
        if self.role == "architect":
            return f"{roles.architect} message {utterance}, counting from 0"
        turn = BuilderTurn.coded(utterance)
        if turn.kind == "run":
            return f"run of moves {turn.number}, counting from 0"
        if turn.number == 0:
            return f"{roles.builder} message 0 to judge. A game's automatic opening line is none"
        return f"{roles.builder} message {turn.number}, counting from 0"


@dataclass
class Matched:
    """A file's rows. Each problem is a sentence that names its row."""

    has_text: bool
    names_systems: bool
    rows: int
    role: Player = "architect"
    turns: set[Turn] = field(default_factory=set)
    outputs: dict[str, dict[Turn, str]] = field(default_factory=dict)  # by system
    unmatched: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)  # harmless: the same text again
    conflicting: list[str] = field(default_factory=list)  # repeated with another text
    empty: list[str] = field(default_factory=list)
    blank: dict[str, set[Turn]] = field(default_factory=dict)  # the empty rows' turns, by system
    unreadable: list[str] = field(default_factory=list)  # meant as moves, which they do not spell
    places: dict[tuple[str, Turn], str] = field(default_factory=dict)  # of each system's outputs

    @property
    def output_columns(self) -> str:
        return "moves or text" if self.role == "builder" else "text"

    def missing(self, scenarios: Collection[tuple[str, int]]) -> list[str]:
        """The scenarios that a system of this file has no output for."""
        sentences = []
        for system, outputs in self.outputs.items():
            have = {(turn.game, turn.utterance) for turn in outputs}
            for game, utterance in scenarios:
                if (game, utterance) not in have:
                    turn = turn_in_words(self.role, utterance)
                    sentences.append(f"{system} has nothing for {game}, {turn}.")
        return sentences


def _system(row: Row, default: str) -> str:
    """Its accents are composed, since macOS decomposes those in a file's name."""
    name = unicodedata.normalize("NFC", " ".join(row.cells.get("system", default).split()))
    if not name or text_fault(name, longest=MAX_LABEL, printable=True):
        raise row.error(f"a system's name needs 1 to {MAX_LABEL} printable characters.")
    return name


def _absence(text: str) -> str | None:
    """Why a cell holds no output, if it holds none."""
    if _FAILED_FORMULA.fullmatch(text):
        return f"a spreadsheet ran the text as a formula and left {text}"
    return None if text.strip() else "the text is empty"


def _number(row: Row, role: Player) -> int:
    """As a `Turn` has it."""
    if role == "architect":
        return row.whole_number("utterance")
    kinds = [kind for kind in _KINDS if row.cells.get(kind, "").strip()]
    if len(kinds) != 1:
        raise row.error("it needs a number in either `run` or `message`.")
    return BuilderTurn(kinds[0], row.whole_number(kinds[0])).code


def _output(row: Row, text: str, role: Player) -> str:
    """As a study stores it. A Builder that does nothing has answered. Raises UnreadableError."""
    if role == "architect" or _FAILED_FORMULA.fullmatch(text):
        fault = output_fault(text)
    else:
        act = act_in(row.cells.get("moves", ""), text)
        fault = act_fault(act)
        text = spell_act(act)
    if fault:
        raise row.error(f"the output {fault}.")
    return text


def _note_idle(matched: Matched, file: str) -> None:
    """A column of moves under another name would otherwise pass for a Builder that does nothing."""
    nothing = spell_act(Act())
    if idle := sum(text == nothing for each in matched.outputs.values() for text in each.values()):
        rows = counted(idle, "row")
        note(f"In {rows} of {file} there are no moves and no words, so the Builder does nothing.")


def match_rows(data: bytes, file: str, turns: Turns, system: str = "") -> Matched:
    """A file with no `system` column is one system, named by `system` or else after the file.

    It must be for the role of `turns`.
    """
    role = turns.role
    rows = output_rows(data, file, role)
    has_text = any("text" in row.cells or "moves" in row.cells for row in rows)
    names_systems = any("system" in row.cells for row in rows)
    matched = Matched(has_text, names_systems, len(rows), role)
    spellings: dict[str, str] = {}
    for row, text in zip(rows, output_texts(rows), strict=True):
        place = row.place.capitalize()
        try:
            turn = turns.find(row.cells["game"], _number(row, role))
        except LookupError as error:
            matched.unmatched.append(f"{place}: {error}.")
            continue
        matched.turns.add(turn)
        if not matched.has_text:
            continue
        name = _system(row, system or PurePath(row.file).stem)
        name = spellings.setdefault(caseless(name), name)
        outputs = matched.outputs.setdefault(name, {})
        what = f"{name} on {turn}"
        try:
            text = _output(row, text, role)
        except UnreadableError as error:
            matched.unreadable.append(f"{place}: {error}, for {what}.")
            continue
        if absence := _absence(text):
            matched.empty.append(f"{place}: {absence} for {what}.")
            matched.blank.setdefault(name, set()).add(turn)
        elif turn not in outputs:
            outputs[turn] = text
            matched.places[name, turn] = row.place
        else:
            same = len({unicodedata.normalize("NFC", each) for each in (outputs[turn], text)}) == 1
            problems = matched.repeated if same else matched.conflicting
            problems.append(f"{place} repeats {matched.places[name, turn]}: {what}.")
    if role == "builder":
        _note_idle(matched, file)
    return matched
