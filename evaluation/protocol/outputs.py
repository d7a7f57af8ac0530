"""Reading a table of model outputs or a list of scenarios, and matching its rows to the corpus."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from annotator.formats.corpora import Profile
from annotator.formats.tables import Row, read_table
from annotator.limits import MAX_LABEL
from annotator.spelling import caseless
from annotator.text import output_fault, text_fault
from annotator.wording import listed
from annotator.world.game import ARCHITECT
from evaluation.protocol.output_texts import output_texts
from evaluation.protocol.sampling import Turn

_COLUMNS = {
    "game": ("game id", "game name", "dialogue", "dialogue id"),
    "utterance": ("utterance index", "utterance number", "turn"),
    "system": ("model", "system name"),
    "text": (
        "output",
        "prediction",
        "candidate",
        "generated",
        "generated text",
        "generation",
        "hypothesis",
        "response",
        "completion",
        "outputs",
        "predictions",
        "generations",
        "hypotheses",
        "beams",
        "choices",
    ),
}
# What Excel and LibreOffice make of a text such as “=put it there”.
_FAILED_FORMULA = re.compile(r"#NAME\?|Err:5\d\d")


class Turns:
    """The scenarios that a study can draw on, by game name or dialogue id, in any letter case."""

    def __init__(
        self, turns: Sequence[Turn], dialogue_ids: Mapping[str, str], corpus: Profile | None = None
    ) -> None:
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
            role = self._corpus.roles.architect if self._corpus else ARCHITECT
            raise LookupError(f"{name} has no {role} message {utterance}, counting from 0")
        return self._by_key[name, utterance]


@dataclass
class Matched:
    """A file's rows. Each problem is a sentence that names its row."""

    has_text: bool
    names_systems: bool
    rows: int
    turns: set[Turn] = field(default_factory=set)
    outputs: dict[str, dict[Turn, str]] = field(default_factory=dict)  # by system
    unmatched: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)  # harmless: the same text again
    conflicting: list[str] = field(default_factory=list)  # repeated with another text
    empty: list[str] = field(default_factory=list)
    blank: dict[str, set[Turn]] = field(default_factory=dict)  # the empty rows' turns, by system

    def missing(self, scenarios: Collection[tuple[str, int]]) -> list[str]:
        """The scenarios that a system of this file has no output for."""
        sentences = []
        for system, outputs in self.outputs.items():
            have = {(turn.game, turn.utterance) for turn in outputs}
            for game, utterance in scenarios:
                if (game, utterance) not in have:
                    sentences.append(f"{system} has nothing for {game}, utterance {utterance}.")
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


def match_rows(data: bytes, file: str, turns: Turns, system: str = "") -> Matched:
    """A file with no `system` column is one system, named by `system` or else after the file."""
    rows = read_table(data, file, _COLUMNS, ["game", "utterance"], nested=["text"])
    has_text = any("text" in row.cells for row in rows)
    names_systems = any("system" in row.cells for row in rows)
    matched = Matched(has_text, names_systems, len(rows))
    first_place: dict[tuple[str, Turn], str] = {}
    spellings: dict[str, str] = {}
    for row, text in zip(rows, output_texts(rows), strict=True):
        try:
            turn = turns.find(row.cells["game"], row.whole_number("utterance"))
        except LookupError as error:
            matched.unmatched.append(f"{row.place.capitalize()}: {error}.")
            continue
        matched.turns.add(turn)
        if not matched.has_text:
            continue
        name = _system(row, system or PurePath(row.file).stem)
        name = spellings.setdefault(caseless(name), name)
        outputs = matched.outputs.setdefault(name, {})
        what = f"{name} on {turn.game}, utterance {turn.utterance}"
        if fault := output_fault(text):
            raise row.error(f"the output {fault}.")
        if absence := _absence(text):
            matched.empty.append(f"{row.place.capitalize()}: {absence} for {what}.")
            matched.blank.setdefault(name, set()).add(turn)
        elif turn not in outputs:
            outputs[turn] = text
            first_place[name, turn] = row.place
        else:
            same = len({unicodedata.normalize("NFC", each) for each in (outputs[turn], text)}) == 1
            problems = matched.repeated if same else matched.conflicting
            problems.append(f"{row.place.capitalize()} repeats {first_place[name, turn]}: {what}.")
    return matched
