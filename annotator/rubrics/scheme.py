"""What a campaign asks of each dialogue."""

from functools import cache
from importlib.resources import files
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from annotator.rubrics.rubric import Criterion, Kind, Rubric, full_rubric
from annotator.world.roles import Role

KINDS: tuple[Kind, ...] = ("single", "multiple", "scale", "text", "spans")
ONE_ANSWER: tuple[Kind, ...] = ("single", "scale", "text")


class Focus(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """All that may be changed. The rest of a graph, with its units, is visible and locked."""

    types: tuple[str, ...] = ()  # of links
    criteria: tuple[str, ...] = ()  # of labels

    def __post_init__(self) -> None:
        if not self.types and not self.criteria:
            raise ValueError("A focus needs a relation type or a criterion")


class Scheme(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The default is links alone."""

    links: bool = True
    # Asked of each speech unit. One of the kind `spans` labels its words instead.
    criteria: Annotated[tuple[Criterion, ...], Meta(max_length=20)] = ()
    speaker: Role | None = None  # the role whose units are asked about, if not everyone's
    actions: bool = False  # whether units of moves are asked about too
    pointing: tuple[str, ...] = ()  # the criteria whose spans can point at blocks
    focus: Focus | None = None
    # Whether labels start as the imported ones. If it is not said, they do when links do.
    imported_labels: bool | None = None

    @property
    def by_name(self) -> dict[str, Criterion]:
        return {criterion.name: criterion for criterion in self.criteria}

    @property
    def asked(self) -> tuple[Criterion, ...]:
        """The criteria that people answer, without those that a focus locks."""
        focus = self.focus
        return tuple(each for each in self.criteria if not focus or each.name in focus.criteria)

    @property
    def asks_links(self) -> bool:
        return self.links and (self.focus is None or bool(self.focus.types))

    def check(self) -> None:
        """Raise ValueError if no campaign can ask this."""
        if not self.links and not self.criteria:
            raise ValueError("A campaign must ask for links, labels or both")
        for criterion in self.criteria:
            if criterion.kind not in KINDS:
                raise ValueError(f"“{criterion.label}” is a ranking, and units are not ranked")
        if self.criteria:
            Rubric(self.criteria)
        spans = {each.name for each in self.criteria if each.kind == "spans"}
        if unknown := set(self.pointing) - spans:
            raise ValueError(f"“{min(unknown)}” marks no words, so it cannot point at blocks")
        if self.focus and self.focus.types and not self.links:
            raise ValueError("A campaign without links cannot be limited to relation types")
        if self.focus and (unknown := set(self.focus.criteria) - self.by_name.keys()):
            raise ValueError(f"There is no criterion “{min(unknown)}” to limit the campaign to")


@cache
def builder_acts() -> Criterion:
    """The eight acts of Shi, Feng and Lipani (2022). The guidance and the examples are ours."""
    written = files(__package__).joinpath("builder_acts.json").read_bytes()
    return msgspec.json.decode(written, type=Criterion)


def architect_acts() -> Criterion:
    """The dialogue acts of the study's rubric."""
    return full_rubric().criteria[0]
