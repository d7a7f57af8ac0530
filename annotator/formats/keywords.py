"""The MDC's keyword lists and synonyms, which automatic metrics use."""

from annotator.errors import InputError
from annotator.formats.decoding import decode_json, decode_text


def read_keywords(data: bytes, file: str) -> list[str]:
    """One keyword a line. The frequency that follows it is dropped."""
    keywords = [line.split()[0].lower() for line in decode_text(data, file).split("\n") if line.strip()]
    if not keywords:
        raise InputError(file, "the file is empty.")
    return keywords


def read_synonyms(data: bytes, file: str) -> dict[str, list[str]]:
    return decode_json(data, file, dict[str, list[str]])
