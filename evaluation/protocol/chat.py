"""What a study asks of a chat model. The address and key are the operator's, and never stored."""

from string import Template
from typing import Annotated

from msgspec import Meta, Struct

PLACEHOLDERS = {
    "dialogue": "the chat and the moves so far",
    "world": "the blocks that stand, and the Builder's last move",
    "target": "the structure to build, laid over the world where it fits best",
    "difference": "what is still to place and to remove",
}
DEFAULT_PROMPT = """\
You are the Architect in a Minecraft building game. You can see the target structure and the \
Builder cannot. You cannot move blocks. You guide the Builder by chat.

The game so far:
$dialogue

The world now:
$world

The target:
$target

What remains:
$difference

Write the Architect's next chat message and nothing else. Keep it short. The Builder sees no \
coordinates, so speak of colours, counts and directions. If the Builder has just asked something, \
answer it."""


class Chat(Struct, frozen=True, forbid_unknown_fields=True):
    model: Annotated[str, Meta(pattern=r"\S", max_length=200)]
    prompt: Annotated[str, Meta(pattern=r"\S", max_length=20_000)] = DEFAULT_PROMPT
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.0
    max_tokens: Annotated[int, Meta(ge=1, le=100_000)] = 200

    def __post_init__(self) -> None:
        template = Template(self.prompt)
        if not template.is_valid():
            raise ValueError(
                "The prompt has a $ that starts no placeholder. Write $$ for a dollar sign"
            )
        if unknown := [name for name in template.get_identifiers() if name not in PLACEHOLDERS]:
            known = ", ".join(f"${name}" for name in PLACEHOLDERS)
            raise ValueError(
                f"The prompt has the unknown placeholder ${unknown[0]}. Choose from {known}"
            )
