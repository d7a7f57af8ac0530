"""What a manager asks of a campaign's gold dialogues."""

from typing import Annotated

from msgspec import Meta, Struct

_Count = Annotated[int, Meta(ge=0, le=1000)]


class Training(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    round: _Count = 0  # gold dialogues that each annotator does first, and then sees corrected
    pass_mark: Annotated[int, Meta(ge=1, le=100)] | None = None  # which gates the real work
    mixed_in: _Count = 0  # gold dialogues that are among each annotator's own, unmarked
