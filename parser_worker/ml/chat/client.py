"""The one client: messages go in, and a text or the reason for none comes out, with its tokens.

Models are not known by name. A request starts in the form that every older server takes, and the
client learns from the endpoint's answers what this model needs instead.
"""

import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from annotator.errors import UserError
from evaluation.protocol.chat import Settings, Usage
from parser_worker.ml.chat.endpoints import Endpoint
from parser_worker.ml.chat.replies import (
    CUT_OFF,
    EMPTY,
    Fault,
    Reply,
    is_completion,
    read_reply,
    read_usage,
)
from parser_worker.ml.chat.transport import RETRIES, TooLargeError, Transport, answered

Messages = Sequence[Mapping[str, Any]]

LEAST_ROOM = 1000  # tokens for reasoning, under which a server's limit is not searched for
LONGEST_MODEL = 200  # characters kept of the name that the endpoint gives

_OF_SETTINGS = {
    "invalid_api_key",
    "model_not_found",
    "unknown_parameter",
    "unsupported_parameter",
    "unsupported_value",
}
_UNSUPPORTED = re.compile(r"support|deprecated|only|not allowed", re.IGNORECASE)
_OF_LIMIT = re.compile(r"max_(completion_|new_|output_)?tokens|in the (completion|output)")
_MODERATED = re.compile(r"flagged|moderation", re.IGNORECASE)


@dataclass(frozen=True)
class _Form:
    """How this model wants to be asked."""

    limit: str = "max_tokens"
    room: int = 0  # tokens added to the limit, for reasoning
    takes_temperature: bool = True


class Client:
    """Threads share one. Close it after use."""

    def __init__(self, settings: Settings, retries: int = RETRIES) -> None:
        self.endpoint = Endpoint.named(settings.endpoint)
        self.transport = Transport(self.endpoint, retries)
        self._settings = settings
        self._room = 0 if settings.sets_own_limit else settings.reasoning_tokens
        self._form = _Form()
        self._reasons: bool | None = None  # none until a reply has shown it
        self._lock = threading.Lock()

    def close(self) -> None:
        self.transport.close()

    def _parameters(self, form: _Form) -> dict[str, Any]:
        settings = self._settings
        found: dict[str, Any] = {}
        if form.takes_temperature:
            found["temperature"] = settings.temperature
        if not settings.sets_own_limit:
            found[form.limit] = settings.max_tokens + form.room
        found |= settings.parameters
        return {name: value for name, value in found.items() if value is not None}

    def _form_after(self, fault: Fault, form: _Form) -> _Form:
        """The form that the fault asks for. It is the same one if the form is not at fault."""
        said = f"{fault.parameter} {fault.code} {fault.message}"
        less_room = replace(form, room=form.room // 2) if form.room >= 2 * LEAST_ROOM else form
        if fault.can_never_fit:  # a limit of tokens for a minute counts the room too
            return less_room
        if fault.status not in (200, 400, 422):
            return form
        is_unsupported = bool(_UNSUPPORTED.search(said))
        refuses_limit = (fault.parameter, fault.code) == ("max_tokens", "unsupported_parameter")
        names_other = is_unsupported and "max_completion_tokens" in said
        if form.limit == "max_tokens" and (refuses_limit or names_other):
            return replace(form, limit="max_completion_tokens", room=self._room)
        if is_unsupported and "temperature" in said.lower():
            return replace(form, takes_temperature=False)
        return less_room if _OF_LIMIT.search(said) else form

    def _rejection(self, fault: Fault) -> str:
        """Why this one prompt has no reply. A fault that every prompt would meet is raised."""
        endpoint = self.endpoint
        cause = answered(fault, endpoint)
        if fault.is_out_of_credit:
            cure = "Try again once its account has some."
            raise UserError(f"{endpoint} has no credit or quota left: {cause}. {cure}")
        if fault.status == 401:  # what it says of a wrong key often quotes a part of it
            cause = f"it answered 401 (check {endpoint.variable('KEY')})"
        elif fault.can_never_fit or (fault.status == 403 and _MODERATED.search(fault.message)):
            return cause
        elif fault.status == 403:
            cause += ". The cause may be a firewall, the region, or the key's rights to this model"
        elif fault.status // 100 == 3:
            cure = f"Blocktalk follows no redirect, so check {endpoint.variable('URL')}"
            cause = f"it answered {fault.status}. {cure}"
        elif fault.status in (200, 400, 413, 422) and fault.code not in _OF_SETTINGS:
            return cause
        raise UserError(f"{endpoint} refused the request: {cause}.")

    def _send(self, messages: Messages, form: _Form, spent: list[Usage]) -> tuple[Reply, _Form]:
        """One reply, and the form in which the endpoint took the request."""
        garbled = False
        while True:
            parameters = self._parameters(form)
            request = {"model": self._settings.model, "messages": list(messages), **parameters}
            try:
                body, fault = self.transport.post(request)
            except TooLargeError:
                return Reply(reason="its reply is too large", parameters=parameters), form
            spent.append(read_usage(body))
            if fault:
                form = self._form_after(fault, form)
                if self._parameters(form) != parameters:
                    continue
                reason = self._rejection(fault)
                return Reply(reason=reason, parameters=parameters, rejected=True), form
            reply = read_reply(body)
            if reply.reason == EMPTY and not garbled:  # no reason was given, so it may be chance
                garbled = True
                continue
            if not is_completion(body):
                cure = f"Check {self.endpoint.variable('URL')}."
                raise UserError(f"{self.endpoint} sends no chat completions. {cure}")
            return replace(reply, parameters=parameters), form

    def _tries_with_room(self, reply: Reply, form: _Form) -> bool:
        """Reasoning that is cut off may bear no mark, so a model is given one chance to show it."""
        if reply.reason != CUT_OFF or form.room or not self._room:
            return False
        return reply.reasoned or self._reasons is not False

    def _learn(self, reply: Reply, form: _Form) -> None:
        """Room is kept once it has worked, though one long prompt may have had less."""
        with self._lock:
            if reply.reasoned or reply.text or reply.reason == CUT_OFF:
                self._reasons = self._reasons or reply.reasoned
            self._form = replace(form, room=self._form.room or form.room)

    def ask(self, messages: Messages, spent: list[Usage] | None = None) -> Reply:
        """Raises `UserError` if other messages would fare no better.

        Each request adds its tokens to `spent`, so that they are known even then.
        """
        spent = [] if spent is None else spent
        reply, form = self._send(messages, self._form, spent)
        if self._tries_with_room(reply, form):
            roomy = replace(form, room=self._form.room or self._room)
            again, roomy = self._send(messages, roomy, spent)
            # A model that does not reason is held to the limit that was set for its reply.
            if reply.reasoned or again.reasoned or self._reasons:
                reply, form = again, roomy
        if not reply.rejected:
            self._learn(reply, form)
        usage = sum(spent, Usage())
        served_by = reply.served_by and self.endpoint.without_key(reply.served_by)[:LONGEST_MODEL]
        return replace(
            reply,
            text=self.endpoint.without_key(reply.text),
            reason=self.endpoint.without_key(reply.reason)[:500],
            served_by=served_by,
            usage=usage,
            rejected=reply.rejected and not usage,
        )
