"""What a campaign asks of each dialogue."""

from typing import Annotated

from msgspec import Meta, Struct

from annotator.rubrics.rubric import Criterion
from annotator.world.roles import Role


class Focus(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """All that may be changed. The rest of a graph, with its units, is visible and locked."""

    types: tuple[str, ...] = ()  # of links
    criteria: tuple[str, ...] = ()  # of labels


class Scheme(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The default is links alone."""

    links: bool = True
    # Asked of each speech unit. One of the kind `spans` labels its words instead.
    criteria: Annotated[tuple[Criterion, ...], Meta(max_length=20)] = ()
    speaker: Role | None = None  # the role whose units are asked about, if not everyone's
    actions: bool = False  # whether units of moves are asked about too
    pointing: tuple[str, ...] = ()  # the criteria whose spans can point at blocks
    focus: Focus | None = None
