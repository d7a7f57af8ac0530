"""The two roles. The code calls them the Architect and the Builder, whatever a corpus does."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Role = Literal["architect", "builder", "other"]
_Name = Annotated[str, Meta(min_length=1, max_length=40)]


class Roles(Struct, frozen=True, forbid_unknown_fields=True):
    """What a corpus calls them."""

    architect: _Name = "Architect"
    builder: _Name = "Builder"


MDC_ROLES = Roles()
