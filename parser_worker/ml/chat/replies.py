"""Reading what an endpoint sent back. Servers differ, and a reply was paid for, so this is lax."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from annotator.text import UNPRINTABLE
from evaluation.protocol.chat import Usage

CUT_OFF = "its reply was cut off at the limit of tokens, which you can raise"
EMPTY = "its reply was empty"

_MOST_TOKENS = 10**8  # in one reply, so that a garbled count still fits its column
# Servers have many words for a reply that is whole, and ever new ones for a reply that is not.
_WHOLE = {"", "stop", "stop_sequence", "eos", "eos_token", "end", "end_turn", "complete"}
_AT_LIMIT = {"length", "max_tokens", "max_output_tokens"}
_NO_CREDIT = re.compile(
    r"insufficient_(quota|balance)|billing_(not_active|hard_limit)|credit_balance_exhausted"
    r"|(spend|usage)_limit_exceeded"
)
_TAGS = "think|thinking|thought|reasoning"
_OPENING = re.compile(rf"<(?:{_TAGS})>|\[THINK\]|<\|channel\|>analysis", re.IGNORECASE)
_CLOSING = re.compile(rf"</(?:{_TAGS})>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    """A whole text, or else the reason why there is none."""

    text: str = ""
    reason: str = ""
    usage: Usage = field(default_factory=Usage)
    served_by: str | None = None  # the model, as the endpoint names it in its reply
    parameters: dict[str, Any] = field(default_factory=dict)  # sent beside the model and messages
    reasoned: bool = False
    rejected: bool = False  # the request was turned down, and cost nothing


@dataclass(frozen=True)
class Fault:
    """An error that the endpoint reported, under any status."""

    status: int
    message: str
    code: str = ""
    kind: str = ""
    parameter: str = ""

    @property
    def is_out_of_credit(self) -> bool:
        return self.status == 402 or bool(_NO_CREDIT.search(f"{self.code} {self.kind}"))

    @property
    def can_never_fit(self) -> bool:
        """One request is over the limit of tokens for a minute, so waiting is of no use."""
        return self.status in (413, 429) and self.message.startswith("Request too large")


def _at(value: Any, *keys: str | int) -> Any:
    for key in keys:
        try:
            value = value[key]
        except (LookupError, TypeError):
            return None
    return value


def _text(value: Any) -> str:
    """A model may stop in the middle of an emoji, and the rest was paid for."""
    return UNPRINTABLE.sub(" ", value) if isinstance(value, str) else ""


def _count(value: Any) -> int:
    return int(value) if isinstance(value, int | float) and 0 < value < _MOST_TOKENS else 0


def decode(content: bytes) -> Any:
    """JSON, or else the text as it is."""
    text = content.decode("utf-8-sig", errors="replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def read_fault(status: int, body: Any) -> Fault:
    if isinstance(body, list):  # as Gemini sends it
        body = _at(body, 0)
    error = _at(body, "error") or body
    if isinstance(error, str):
        page_title = re.search(r"<title>([^<]*)", error[:5000], re.IGNORECASE)
        return Fault(status, _text(page_title[1] if page_title else error))
    said = _at(error, "message") or _at(error, "detail") or error or ""
    message = said if isinstance(said, str) else json.dumps(said)
    if upstream := _text(_at(error, "metadata", "raw")):  # a router's own message says little
        message = f"{message}: {upstream}"
    code, kind, parameter = (_text(_at(error, name)) for name in ("code", "type", "param"))
    return Fault(status, _text(message), code, kind, parameter)


def fault_within(body: Any) -> Fault | None:
    """An error that came with the status 200."""
    if error := _at(body, "error") or _at(body, "choices", 0, "error"):
        return read_fault(200, {"error": error})
    return read_fault(200, body) if _at(body, "object") == "error" else None


def is_completion(body: Any) -> bool:
    return isinstance(_at(body, "choices"), list)


def read_usage(body: Any) -> Usage:
    usage = _at(body, "usage")
    given = _count(_at(usage, "prompt_tokens"))
    written = _count(_at(usage, "completion_tokens"))
    # Some services count reasoning in the total alone.
    hidden = max(0, _count(_at(usage, "total_tokens")) - given - written) if given else 0
    reasoning = _count(_at(usage, "completion_tokens_details", "reasoning_tokens"))
    return Usage(given, written + hidden, reasoning or (hidden if written else 0))


def _parts(content: Any) -> list[tuple[str, str]]:
    """The kind and the text of each part of a message."""
    parts = []
    for part in content if isinstance(content, list) else [content]:
        if not isinstance(part, dict):
            parts.append(("text", _text(part)))
        elif part.get("type") == "refusal":
            parts.append(("refusal", _text(part.get("refusal"))))
        elif part.get("thought") or part.get("type") in ("thinking", "reasoning"):
            parts.append(("reasoning", ""))
        elif part.get("type") in (None, "text", "output_text"):
            parts.append(("text", _text(part.get("text"))))
    return parts


def _without_reasoning(text: str) -> str:
    """Empty if the reasoning never ends.

    A closing tag can stand alone, since some templates put the opening one in the prompt.
    """
    *closed, last = _CLOSING.split(text)
    kept = ""
    for piece in closed:
        opening = _OPENING.search(piece)
        kept = f"{kept}{piece[: opening.start()]} " if opening else ""
    return "" if _OPENING.search(last) else f"{kept}{last}".strip()


def _reason(finish: str, refusal: str, text: str, reasoned: bool) -> str:
    if refusal:
        return f"the model refused ({' '.join(refusal.split()).rstrip('.')})"
    if finish in _AT_LIMIT:
        return CUT_OFF
    if finish == "content_filter":
        return "the endpoint's content filter stopped the reply"
    if finish not in _WHOLE:
        return f"its reply broke off with the reason “{finish}”"
    if not text:
        return "its reply held reasoning, and no answer after it" if reasoned else EMPTY
    return ""


def read_reply(body: Any) -> Reply:
    choice = _at(body, "choices", 0)
    message = _at(choice, "message")
    parts = _parts(_at(message, "content"))
    whole = "".join(text for kind, text in parts if kind == "text")
    refusal = "".join(text for kind, text in parts if kind == "refusal")
    usage = read_usage(body)
    reasoned = bool(
        usage.reasoning
        or _at(message, "reasoning_content")
        or _at(message, "reasoning")
        or any(kind == "reasoning" for kind, _ in parts)
        or _OPENING.search(whole)
        or _CLOSING.search(whole)
    )
    text = _without_reasoning(whole)
    finish = _text(_at(choice, "finish_reason")).lower()
    reason = _reason(finish, refusal or _text(_at(message, "refusal")), text, reasoned)
    served_by = _text(_at(body, "model")) or None
    return Reply("" if reason else text, reason, usage, served_by, reasoned=reasoned)
