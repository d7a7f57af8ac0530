"""Filling in a player's prompt."""

from string import Template

from annotator.world.game import Moment
from annotator.world.words import Words
from parser_worker.public import aligned_target


def fill_prompt(template: str, moment: Moment, *, own_axes: bool = False) -> str:
    words = Words(moment, own_axes=own_axes)
    aligned = aligned_target(moment) if moment.target and moment.backdrop.arena else {}
    return Template(template).substitute(
        dialogue=words.dialogue(),
        world=words.world(),
        target=words.target(aligned),
        difference=words.difference(aligned),
        architect=moment.backdrop.roles.architect,
        builder=moment.backdrop.roles.builder,
    )
