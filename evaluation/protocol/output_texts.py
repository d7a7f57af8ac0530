"""The utterance in an output that was saved as beams, chat messages, tokens or an API's reply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from annotator.formats.decoding import unix_lines
from annotator.formats.tables import Row
from annotator.formats.tables.nested import Nested, nested_in
from annotator.notes import note
from annotator.spelling import fold
from annotator.wording import counted

# Where generators and services put what was said, or the next thing to look into.
_HOLDERS = (
    *("text", "outputtext", "generatedtext", "message", "content", "parts", "choices"),
    *("candidates", "output", "outputs", "response", "body", "completion", "generation"),
    *("generations", "prediction", "predictions", "hypothesis", "hypotheses", "beams"),
    *("messages", "conversations", "sequence", "sequences", "utterance", "summarytext"),
    *("translationtext", "value", "tokens"),
)
_ROLES = ("role", "from")
_ASSISTANT = ("assistant", "model", "gpt", "ai", "bot", "chatbot", "architect")
_SPEECH = ("text", "outputtext", "message")
_THOUGHT = ("thinking", "redactedthinking", "reasoning", "tooluse", "functioncall")
_SCORES = ("score", "logprob", "cumulativelogprob", "sequencescore", "prob", "probability")

_BEAM = "a list of texts, of which the first was taken"
_NOT_BEST = "a list of texts, of which the first was taken although another has a higher score"
_WORD = "a list of single words, of which the first was taken (if they are tokens, join them)"
_TOKENS = "a list of tokens, which were joined with spaces"
_CHAT = "a list of chat messages, of which the assistant's last was taken"
_EARLIER = f"{_CHAT}, although others follow it"
_PARTS = "a list of parts, whose texts were joined without any reasoning"
_OBJECT = "an object, from which the text was taken"


class _NoTextError(Exception):
    """Its message says what stands there instead."""


def _fields(entry: object) -> dict[str, Any]:
    return {fold(key): value for key, value in entry.items()} if isinstance(entry, dict) else {}


def _role(entry: object) -> str:
    fields = _fields(entry)
    if kind := next((fields[key] for key in _ROLES if key in fields), None):
        return fold(str(kind))
    # LangChain names the speaker under `type`.
    return fields["type"] if fields.get("type") in ("human", "ai", "system") else ""


def _part(entry: object) -> str:
    """What kind of part of a message it is, if it says."""
    fields = _fields(entry)
    return "thinking" if fields.get("thought") is True else fold(str(fields.get("type", "")))


def _score(beam: object) -> float | None:
    fields = _fields(beam)
    found = beam if isinstance(beam, list) else [fields.get(key) for key in _SCORES]
    return next((each for each in found if isinstance(each, int | float)), None)


def _is_words(value: object) -> bool:
    listed = value if isinstance(value, list) and len(value) > 1 else [None]
    return all(isinstance(each, str) and len(each.split()) <= 1 for each in listed)


@dataclass
class _Reading:
    """Of one output. `steps` are the choices that it took."""

    words_are_tokens: bool
    steps: list[str] = field(default_factory=list)

    def text(self, value: object) -> str:
        if isinstance(value, dict):
            return self._of_object(value)
        if isinstance(value, list):
            return self._of_list(value) if value else ""
        if not isinstance(value, str | None):
            raise _NoTextError("numbers, such as the ids of tokens. Decode them first")
        return value or ""

    def _of_object(self, entry: dict[str, Any]) -> str:
        fields = _fields(entry)
        if fields.get("error"):
            raise _NoTextError(f"a service's error: {str(fields['error'])[:200]}")
        # A whole reply may hold the request's settings under `text`.
        holders = [key for key in _HOLDERS if key in fields]
        holders = [key for key in holders if key != "text" or not isinstance(fields[key], dict)]
        if not holders:
            keys = ", ".join(list(entry)[:8]) or "nothing"
            raise _NoTextError(f"an object with no text. It has: {keys}")
        key = next((key for key in holders if fields[key]), holders[0])
        value = fields[key]
        if key == "tokens" and _is_words(value):
            return self._joined(value)
        if key in ("content", "parts") and isinstance(value, list):
            return self._of_parts(value)
        return self.text(value)

    def _of_list(self, entries: list[Any]) -> str:
        has_parts = any(_part(each) in (*_SPEECH, *_THOUGHT) for each in entries)
        if has_parts and not all(map(_role, entries)):
            return self._of_parts(entries)
        if any(map(_role, entries)):
            return self._of_chat(entries)
        if _is_words(entries) and self.words_are_tokens:
            return self._joined(entries)
        texts = [each for each in entries if not isinstance(each, int | float)] or entries
        first = texts[0]
        if len(texts) > 1:
            scores = [score for each in texts if (score := _score(each)) is not None]
            outscored = len(scores) == len(texts) and scores[0] < max(scores)
            self.steps.append(_WORD if _is_words(texts) else _NOT_BEST if outscored else _BEAM)
        return self._joined(first) if _is_words(first) else self.text(first)

    def _of_chat(self, messages: list[Any]) -> str:
        own = [at for at, each in enumerate(messages) if _role(each) in _ASSISTANT]
        if not own:
            raise _NoTextError("chat messages, none of which is the assistant's")
        self.steps.append(_CHAT if own[-1] == len(messages) - 1 else _EARLIER)
        return self.text(messages[own[-1]])

    def _of_parts(self, parts: list[Any]) -> str:
        self.steps.append(_PARTS)
        texts = [self.text(each) for each in parts if _part(each) in ("", *_SPEECH)]
        return "".join(texts)

    def _joined(self, tokens: list[str]) -> str:
        self.steps.append(_TOKENS)
        return " ".join(tokens)


def _are_tokens(values: Sequence[Nested | None]) -> bool:
    """Beams come in one number, and some have several words. Tokens do neither."""
    lists = [value for value in values if isinstance(value, list) and len(value) > 1]
    lengths = {len(value) for value in values if isinstance(value, list) and value}
    return len(lengths) > 1 and all(map(_is_words, lists))


def _notes(read: dict[str, list[tuple[Row, str]]]) -> Iterator[str]:
    for how, rows in read.items():
        row, text = rows[0]
        where = f"In {counted(len(rows), 'row')} of {row.file}"
        yield f"{where}, the output is {how}: {row.place} gives “{' '.join(text.split())[:60]}”."


def output_texts(rows: Sequence[Row]) -> list[str]:
    """Each row's utterance. A text that only looks like a list or an object stays as it is."""
    texts = [row.cells.get("text", "") for row in rows]
    values = list(map(nested_in, texts))
    tokens = _are_tokens(values)
    read: dict[str, list[tuple[Row, str]]] = {}
    for number, (row, value) in enumerate(zip(rows, values, strict=True)):
        if value is None and "text" in row.nested:
            raise row.error("its output is nested too deeply.")
        if value is None:
            continue
        reading = _Reading(tokens)
        try:
            texts[number] = unix_lines(reading.text(value))
        except _NoTextError as error:
            if "text" in row.nested:
                raise row.error(f"its output must be text, but it holds {error}.") from None
            reading.steps = ["like a list or an object with no text in it, and was left as it is"]
        plain = _OBJECT if isinstance(value, dict) else _BEAM
        for how in dict.fromkeys(reading.steps or [plain]):
            read.setdefault(how, []).append((row, texts[number]))
    for sentence in _notes(read):
        note(sentence)
    return texts
