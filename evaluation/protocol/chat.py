"""What a study asks of a chat model. The address and key are the operator's, and never stored."""

from collections.abc import Callable, Iterable
from hashlib import sha256
from string import Template
from typing import Annotated, Any, Protocol, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from annotator.errors import UserError
from annotator.wording import counted
from annotator.world.game import Moment
from annotator.world.turns import Player
from evaluation.protocol.chat_prompts import (
    DEFAULT_PROMPT,
    PLACEHOLDERS,
    check_template,
    usual_prompt,
)

K = TypeVar("K")
# Called often while replies are awaited, with whether the endpoint has called for a pause. It may
# raise to cancel.
Tick = Callable[[bool], None]

CHAT_MODELS: dict[Player, str] = {"architect": "chat", "builder": "chat-builder"}
MAX_TOKENS = 100_000
BUILDER_TOKENS = 1000  # a move takes about eight
LONGEST_PARAMETERS = 10_000  # bytes of JSON
_RESERVED = {
    "has a setting of its own": ("model",),
    "is made from the prompt": ("messages",),
    "cannot be set, since Blocktalk asks for one whole reply": ("n", "stream", "stream_options"),
    # Some gateways read these from the body.
    "is for the operator to set": ("api_base", "api_key", "base_url", "extra_headers", "headers"),
}
_OF_THE_TARGET = ("target", "difference")


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """How to ask, whatever is asked."""

    model: Annotated[str, Meta(pattern=r"\S", max_length=200)]
    endpoint: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_]*\Z", max_length=50)] = ""
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.0
    max_tokens: Annotated[int, Meta(ge=1, le=MAX_TOKENS)] = 200
    # Added to the limit, for a model that turns out to reason.
    reasoning_tokens: Annotated[int, Meta(ge=0, le=MAX_TOKENS)] = 25_000
    parameters: dict[str, Any] = {}  # sent as they are, but null leaves one out

    def __post_init__(self) -> None:
        for fault, names in _RESERVED.items():
            if given := self.parameters.keys() & names:
                raise ValueError(f"The parameter “{min(given)}” {fault}")
        if len(msgspec.json.encode(self.parameters)) > LONGEST_PARAMETERS:
            raise ValueError(f"The parameters are longer than {LONGEST_PARAMETERS:,} characters")

    @property
    def sets_own_limit(self) -> bool:
        """A limit among the further parameters is sent as it is, in place of the two above."""
        return bool(self.parameters.keys() & {"max_tokens", "max_completion_tokens"})

    @property
    def fingerprint(self) -> str:
        return sha256(msgspec.json.encode(self, order="sorted")).hexdigest()

    def keeps_replies_to(self, earlier: "Settings") -> bool:
        """Whether at most the limits have been raised, which leaves a whole reply as it is."""
        raised = replace(
            earlier,
            max_tokens=max(self.max_tokens, earlier.max_tokens),
            reasoning_tokens=max(self.reasoning_tokens, earlier.reasoning_tokens),
        )
        return self == raised


class Chat(Settings, frozen=True):
    prompt: Annotated[str, Meta(pattern=r"\S", max_length=20_000)] = DEFAULT_PROMPT

    def __post_init__(self) -> None:
        super().__post_init__()
        check_template(self.prompt, PLACEHOLDERS)

    def require_role(self, role: Player) -> None:
        used = Template(self.prompt).get_identifiers()
        hidden = [name for name in used if name in _OF_THE_TARGET]
        if role == "builder" and hidden and self.prompt != DEFAULT_PROMPT:
            raise UserError(
                f"The Builder never sees the target, so its prompt cannot hold ${hidden[0]}."
            )

    def template_for(self, moment: Moment, role: Player = "architect") -> str:
        """A prompt that nobody has edited follows the role, and each game's corpus."""
        if self.prompt != DEFAULT_PROMPT:
            return self.prompt
        return usual_prompt(moment.backdrop, has_target=bool(moment.target), role=role)


class Usage(Struct, frozen=True):
    """Tokens, as the endpoint counts them."""

    input: int = 0
    output: int = 0
    reasoning: int = 0  # a part of the output

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input, self.output + other.output, self.reasoning + other.reasoning
        )

    def __bool__(self) -> bool:
        return bool(self.input or self.output)

    def __str__(self) -> str:
        if not self:
            return "none reported"
        reasoning = f", of which {self.reasoning:,} for reasoning" if self.reasoning else ""
        return f"{self.input:,} in and {self.output:,} out{reasoning}"

    def as_json(self) -> dict[str, int]:
        return asdict(self)


class Answer(Struct, frozen=True):
    """An output, or else the reason why there is none."""

    text: str
    reason: str
    usage: Usage
    provenance: dict[str, Any]


class Prompt(Struct, frozen=True):
    template: str
    sent: str


class ChatGenerator(Protocol):
    """What a metered model does in place of `generate` or `act`."""

    def ask_all(
        self,
        prompts: Iterable[tuple[K, Prompt]],
        keep: Callable[[K | None, Answer], None],
        tick: Tick,
        *,
        control: str | None,
        proven: bool = False,
    ) -> None:
        """As `answer_all`, for any prompts. Each answer's text is the reply as it came.

        `control` is the shortest prompt of their kind. A trial has none.
        """

    def answer_all(
        self,
        moments: Iterable[tuple[K, Moment]],
        keep: Callable[[K | None, Answer], None],
        tick: Tick,
        *,
        proven: bool = False,
        trial: bool = False,
    ) -> None:
        """Give `keep` each answer as it arrives, even after `tick` has raised.

        With no key, `keep` gets tokens that answered no moment. `proven` says that these settings
        have been answered before. A `trial` is not tried again, and never blames the settings.
        """


class Sent(Struct, frozen=True):
    """One way in which a system's utterances were really asked for."""

    system: str
    model: str
    endpoint: str
    served_by: str | None
    parameters: dict[str, Any]
    utterances: int

    def __str__(self) -> str:
        return self.in_words("utterance")

    def in_words(self, noun: str) -> str:
        served = (
            f" (served as {self.served_by})" if self.served_by not in (None, self.model) else ""
        )
        where = f" at the endpoint “{self.endpoint}”" if self.endpoint else ""
        sent = [
            f"{name} {msgspec.json.encode(value).decode()}"
            for name, value in sorted(self.parameters.items())
        ]
        if "temperature" not in self.parameters:
            sent.append("the model's default temperature")
        count = counted(self.utterances, noun)
        return f"{count} from {self.model}{served}{where}, with {', '.join(sent)}"
