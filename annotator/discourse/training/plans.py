"""What a manager asks of a campaign's gold dialogues."""

from typing import Annotated

from msgspec import Meta, Struct

LONGEST_ROUND = 20
MOST_MIXED_IN = 100
_Name = Annotated[str, Meta(max_length=200)]


class Training(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Each annotator first does a `round` of gold dialogues, and sees them corrected. A `pass_mark`
    is the F1, in percent, that opens the real work. `mixed_in` gold dialogues are among each
    annotator's own, unmarked. `dialogues` names those to take them from, in order."""

    round: Annotated[int, Meta(ge=0, le=LONGEST_ROUND)] = 0
    pass_mark: Annotated[int, Meta(ge=1, le=100)] | None = None
    mixed_in: Annotated[int, Meta(ge=0, le=MOST_MIXED_IN)] = 0
    dialogues: Annotated[tuple[_Name, ...], Meta(max_length=1000)] = ()
