"""Reading a `.tok` or a `.conllu` file: ten columns, a token a line."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from annotator.errors import InputError
from annotator.formats.decoding import decode_text
from annotator.formats.game_names import usual_name
from annotator.formats.tables.rows import Lines
from annotator.formats.tables.separated import from_offset, split_lines
from annotator.notes import note
from annotator.spelling import fold, whole
from annotator.wording import counted

Range = tuple[int, int]  # the first and the last token, counted from 1
Segments = dict[Range, str]  # a document's units, in order

_NEW_DOCUMENT = re.compile(r"#\s*newdoc[_ ]id\s*=\s*(\S.*)", re.IGNORECASE)
_FIRST_DOCUMENT = re.compile(r'^[ \t"]*#\s*newdoc.*', re.IGNORECASE | re.MULTILINE)
_FIRST_TOKEN = re.compile(r'^[ "]*\d+(?:\.0+)?[ "]*([\t;,])(?:(?:(?!\1).)*\1){8}', re.MULTILINE)
# A comment, a multi-word token, an empty node, or nothing.
_NOT_A_WORD = re.compile(r"#.*|\d+-\d+|\d+\.\d*[1-9]\d*|")
_MULTI_WORD = re.compile(r'^[ "]*\d+-\d+', re.MULTILINE)
_STARTS = {"seg=bseg", "beginseg=yes"}
_NO_DOCUMENT = "a “# newdoc_id = …” line must come before the first token."


@dataclass
class _Document:
    tokens: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    is_marked: bool = False  # some token says that it starts a unit

    def segments(self) -> Segments:
        bounds = pairwise([*self.starts, len(self.tokens)])
        return {(start + 1, end): " ".join(self.tokens[start:end]) for start, end in bounds}


class _Numbering:
    """Tokens count by position, so their numbers are only checked."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._restarts = file.lower().endswith(".conllu")  # with each sentence
        self._previous = 0
        self._noted = False

    def check(self, written: str, position: int, place: str) -> None:
        if (number := whole(written)) is None:
            raise InputError(self._file, f"a token starts with its number, not {written!r}.", place)
        expected = (1, self._previous + 1) if self._restarts and position > 1 else (position,)
        if number not in expected and not self._noted:
            odd = f"{self._file}, {place}: token {position} has the number {number}"
            note(f"{odd}, so tokens were counted by their position.", "token numbers")
            self._noted = True
        self._previous = number


def _lines(text: str, file: str) -> Lines:
    """Without any title. A quote is an ordinary token, unless a spreadsheet saved the file."""
    token = _FIRST_TOKEN.search(text)
    document = _FIRST_DOCUMENT.search(text)
    if not document or (token and token.start() < document.start()):
        raise InputError(file, _NO_DOCUMENT, "line 1")
    separator = token[1] if token else "\t"
    by_spreadsheet = separator != "\t" or document[0].endswith("\t" * 9)  # which pads each line
    return split_lines(from_offset(text, document.start()), separator, file, quotes=by_spreadsheet)


def _note_choices(documents: Iterable[_Document], text: str, file: str) -> None:
    if unmarked := sum(not each.is_marked for each in documents if each.tokens):
        cause = f"no token has Seg=B-seg in {counted(unmarked, 'document')}"
        note(f"{file}: {cause}, so each of those was read as one unit.", "segments")
    if joined := len(_MULTI_WORD.findall(text)):
        tokens = counted(joined, "multi-word token")
        note(f"{file}: of {tokens}, only the single words are kept.", "multi-word tokens")


def read_tok(data: bytes, file: str) -> dict[str, Segments]:
    documents: dict[str, _Document] = {}
    document = _Document()
    numbering = _Numbering(file)
    text = decode_text(data, file)
    for number, written in _lines(text, file):
        cells = [cell.strip() for cell in written] or [""]
        place = f"line {number}"
        if found := _NEW_DOCUMENT.fullmatch(cells[0]):
            if (name := usual_name(found[1])) in documents:
                raise InputError(file, f"there is already a document {name}.", place)
            document = documents[name] = _Document()
        elif _NOT_A_WORD.fullmatch(cells[0]):
            continue
        elif not documents:
            raise InputError(file, _NO_DOCUMENT, place)
        elif len(cells) < 10 or any(cells[10:]):
            raise InputError(file, f"a token needs 10 columns, and this has {len(cells)}.", place)
        else:
            numbering.check(cells[0], len(document.tokens) + 1, place)
            starts = not _STARTS.isdisjoint(fold(cells[9]).split("|"))
            document.is_marked |= starts
            if starts or not document.tokens:
                document.starts.append(len(document.tokens))
            document.tokens.append(cells[1])
    if not documents:
        raise InputError(file, "it holds no document.")
    _note_choices(documents.values(), text, file)
    return {name: document.segments() for name, document in documents.items()}
