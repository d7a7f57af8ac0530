"""Finding systems' names in what evaluators read."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from msgspec.structs import astuple

from annotator.world.turns import Player
from evaluation.protocol.crowd import Completion
from evaluation.protocol.design import Design
from evaluation.protocol.setting import Setting
from evaluation.protocol.stock import stock_practice, stock_rubrics

Passage = tuple[str, str]  # where it is, and its text


def mentions(text: str, name: str) -> bool:
    if name.casefold() in ("architect", "builder"):  # every study speaks of the two roles
        return False
    # Names of one or two letters are ordinary words too: the rubric calls the players A and B.
    return len(name) > 2 and bool(re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", text, re.I))


def systems_named_in(text: str, design: Design) -> list[str]:
    names = (system.name for system in design.systems if system.source != "corpus")
    return [name for name in names if mentions(text, name)]


def _passages(design: Design) -> Iterator[Passage]:
    yield "the consent text", design.consent
    yield "the instructions", design.instructions
    asked = design.questionnaires
    for criterion in (*design.rubric.criteria, *asked.before, *asked.after):
        # Its `name` is not on the screen, but it is in the page.
        for text in (criterion.name, criterion.label, criterion.guidance):
            yield f"the criterion “{criterion.label}”", text
        for option in criterion.options:
            for text in (option.label, option.guidance, option.example):
                yield f"the option “{option.label}” of “{criterion.label}”", text
    for practice in design.practice:
        for candidate in practice.candidates:
            yield "the practice round", f"{candidate.text}\n{candidate.feedback}"
    if crowd := design.crowd:
        others: tuple[Completion, ...] = astuple(crowd.endings) if crowd.endings else ()
        for each in (crowd, *others):
            yield "a completion code or its address", f"{each.completion_code}\n{each.redirect}"


@cache
def _stock_texts(setting: Setting, role: Player) -> frozenset[str]:
    """They are the same in every study, so their “chat” says nothing of a system of that name."""
    rubric = stock_rubrics(setting, role)["full"]
    stock = Design(rubric=rubric, practice=stock_practice(setting, role))
    return frozenset(text for _, text in _passages(stock))


def giveaways(design: Design, setting: Setting, others: Iterable[Passage]) -> list[str]:
    """A warning for each system that is named, in the design's own texts and in `others`."""
    stock = _stock_texts(setting, design.role)
    own = [(place, text) for place, text in _passages(design) if text not in stock]
    places: dict[str, list[str]] = {}
    for place, text in (*own, *others):
        for name in systems_named_in(text, design):
            if place not in places.setdefault(name, []):
                places[name].append(place)
    return [
        f"Evaluators will read the word “{name}”, which is a system's name. "
        f"It is in {'; '.join(where)}."
        for name, where in places.items()
    ]
