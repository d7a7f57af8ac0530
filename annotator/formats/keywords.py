"""The MDC's keyword lists and synonyms, which automatic metrics use."""

import re

from annotator.errors import InputError
from annotator.formats.decoding import decode_text
from annotator.formats.files import File
from annotator.formats.format import Format, Reader
from annotator.formats.loose_json import read_json
from annotator.formats.material import Material, put
from annotator.spelling import composed

_LISTS = {"colors.txt": "colours", "spatial-relations.txt": "spatial", "dialogue.txt": "dialogue"}
_ENTRY = re.compile(r'"?([^\s;,"]+|[;,"])"?([\s;,]+"?[0-9][0-9.,]*"?)?')


def read_keywords(data: bytes, file: str) -> list[str]:
    """One keyword a line. A frequency after it is dropped, as are a title and a header."""
    lines = [line.strip().rstrip(";, \t") for line in composed(decode_text(data, file)).split("\n")]
    entries = [_ENTRY.fullmatch(line) for line in lines]
    has_frequencies = any(entry[2] for entry in entries if entry)
    keywords: list[str] = []
    for number, (line, entry) in enumerate(zip(lines, entries, strict=True), 1):
        if entry and (keywords or entry[2] or not has_frequencies):
            keywords.append(entry[1].lower())
        elif line and keywords:
            cause = f"{line[:60]!r} is not one word, with or without its frequency."
            raise InputError(file, cause, f"line {number}")
    if not keywords:
        raise InputError(file, "the file is empty, or has no line with one word.")
    return keywords


def _add_keywords(material: Material, file: File, data: bytes) -> None:
    name = _LISTS[file.path.name.casefold()]
    put(material.lexicons, name, read_keywords(data, str(file.path)), file)


def _add_synonyms(material: Material, file: File, data: bytes) -> None:
    written = read_json(data, str(file.path), dict[str, list[str]])
    synonyms: dict[str, list[str]] = {}
    for word, others in written.items():
        known = synonyms.setdefault(composed(word).strip().lower(), [])
        known += [composed(other).strip().lower() for other in others]
    put(material.lexicons, "synonyms", synonyms, file)


FORMAT = Format(
    "a keyword list",
    f"{', '.join(_LISTS)} and synonym_substitutions.json",
    readers=(
        Reader(r"synonym_substitutions\.json", _add_synonyms),
        Reader(r"colors\.txt|spatial-relations\.txt", _add_keywords),
        # A day's chat has this name too.
        Reader(r"dialogue\.txt", _add_keywords, mark=r"\S", unless="<Builder>|<Architect>"),
    ),
)
