"""The usual prompts of chat Architects and Builders, and the placeholders that any may hold."""

import re
from collections.abc import Collection
from string import Template

from annotator.world.arena import MDC_ARENA
from annotator.world.game import MDC_BACKDROP, Backdrop
from annotator.world.needs import is_language
from annotator.world.roles import MDC_ROLES
from annotator.world.turns import Player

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

BUILDER_PROMPT = """\
You are the $builder in a building game. The $architect tells you by chat what to build. Only you \
can place and remove blocks. A block must be placed on the ground or against another block.

The game so far:
$dialogue

The world now:
$world

It is your turn. The $architect sees no coordinates, and gives directions from where you stand. \
Follow the latest instruction, and write only your moves, in order and on one line, as in:
place COLOUR X Y Z, pick COLOUR X Y Z
“pick” removes a block. If you cannot tell what is wanted, write one short question instead, in \
the language of the dialogue."""


def placeholders(backdrop: Backdrop, *, has_target: bool) -> dict[str, str]:
    """Those that say something of such games, with their meanings."""
    roles = backdrop.roles
    found = {"dialogue": "the chat and the moves so far" if backdrop.arena else "the chat so far"}
    if backdrop.arena:
        found["world"] = f"the blocks that stand, and the {roles.builder}'s last move"
    if has_target:
        found["target"] = "the structure to build, laid where it fits best if it may be moved"
        found["difference"] = "what is still to place and to remove"
    found["architect"] = f"the name of the role that the model plays, here “{roles.architect}”"
    found["builder"] = f"the name of the other role, here “{roles.builder}”"
    return found


PLACEHOLDERS = placeholders(MDC_BACKDROP, has_target=True)


def builder_placeholders(backdrop: Backdrop) -> dict[str, str]:
    roles = backdrop.roles
    return placeholders(backdrop, has_target=False) | {
        "architect": f"the name of the other role, here “{roles.architect}”",
        "builder": f"the name of the role that the model plays, here “{roles.builder}”",
    }


def check_template(prompt: str, known: Collection[str]) -> None:
    template = Template(prompt)
    if not template.is_valid():
        raise ValueError(
            "The prompt has a $ that starts no placeholder. Write $$ for a dollar sign"
        )
    if unknown := [name for name in template.get_identifiers() if name not in known]:
        choices = ", ".join(f"${name}" for name in known)
        raise ValueError(
            f"The prompt has the unknown placeholder ${unknown[0]}. Choose from {choices}"
        )


def _is_as_in_mdc(backdrop: Backdrop) -> bool:
    same = (backdrop.arena, backdrop.roles) == (MDC_ARENA, MDC_ROLES)
    return same and is_language(backdrop.language, "en")


def usual_prompt(backdrop: Backdrop, *, has_target: bool, role: Player = "architect") -> str:
    """The template for games of this kind."""
    if role == "builder" and backdrop.arena:
        return BUILDER_PROMPT
    if role == "builder":
        swapped = {"architect": "$builder", "builder": "$architect"}
        theirs = usual_prompt(backdrop, has_target=False)
        return re.sub(r"(?<!\$)\$(architect|builder)", lambda found: swapped[found[1]], theirs)
    if has_target and _is_as_in_mdc(backdrop):
        return DEFAULT_PROMPT
    arena = backdrop.arena
    sections = ["The game so far:\n$dialogue", "The world now:\n$world"]
    manner = "Keep it short. The $builder sees no coordinates, so speak of colours, counts and "
    manner += "compass directions." if arena and arena.north else "directions."
    opening = "You are the $architect in a building game. "
    if arena is None:
        opening = "You are the $architect in a conversation with the $builder."
        sections = ["The conversation so far:\n$dialogue"]
        manner = "Keep to the length and tone of the conversation."
    elif has_target:
        opening += "You can see the target structure and the $builder cannot. "
        sections += ["The target:\n$target", "What remains:\n$difference"]
    if arena:
        opening += "You cannot move blocks. You guide the $builder by chat."
    tag = f", whose tag is “{backdrop.language.replace('$', '$$')}”" if backdrop.language else ""
    closing = (
        f"Write the $architect's next chat message and nothing else. {manner} If the $builder has "
        f"just asked something, answer it. Write in the language of the dialogue{tag}."
    )
    return "\n\n".join([opening, *sections, closing])
