"""Systems' outputs as the report's pages show them, for either role."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import msgspec

from annotator.rubrics.spans import Span
from annotator.sdrt.moves import spell_moves
from annotator.wording import counted
from annotator.world.scene import Scene
from annotator.world.shown_acts import show_acts
from annotator.world.turns import Player
from evaluation.protocol.acts import read_act


@dataclass(frozen=True)
class Output:
    words: str
    moves: str = ""  # a Builder's, with their number


def output_of(role: Player, stored: str) -> Output:
    if role == "architect":
        return Output(stored)
    act = read_act(stored)
    if act.moves:
        return Output(act.text, f"{counted(len(act.moves), 'move')}: {spell_moves(act.moves)}")
    return Output(act.text, "" if act.text else "No move")


def acts_for_viewer(outputs: Mapping[str, str], scene: Scene) -> list[dict[str, Any]]:
    """A Builder's, by the title that the 3D view gives each."""
    acts = msgspec.to_builtins(show_acts(map(read_act, outputs.values()), scene))
    return [act | {"title": title} for act, title in zip(acts, outputs, strict=True)]


def marked(words: str, spans: Sequence[Span]) -> list[tuple[str, bool, str]]:
    """Each stretch, whether it is marked, and the labels of the spans that end with it."""
    cuts = sorted({0, len(words), *(end for span in spans for end in span[:2])})
    return [
        (
            words[start:end],
            any(span.start <= start < span.end for span in spans),
            ", ".join(span.label for span in spans if span.end == end),
        )
        for start, end in pairwise(cuts)
    ]
