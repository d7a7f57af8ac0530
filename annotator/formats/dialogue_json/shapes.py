"""One dialogue, as the file has it."""

from typing import Annotated

from msgspec import Meta, Struct

from annotator.formats.game_names import speaker_name
from annotator.formats.graphs import make_unit
from annotator.limits import MAX_LABEL, MAX_NAME
from annotator.sdrt.graph import Unit
from annotator.sdrt.moves import evident_moves, read_moves
from annotator.world.game import BUILDER


class Edu(Struct, omit_defaults=True):
    speaker: str
    text: str
    is_action: bool | None = None  # if it is not given, only “Builder” can act

    def unit(self, index: int = 0) -> Unit:
        speaker = speaker_name(self.speaker)
        if self.is_action is None:
            moves = evident_moves(self.text) if speaker == BUILDER else []
        else:
            moves = read_moves(self.text) if self.is_action else []
        return make_unit(index, speaker, self.text, moves, builder=speaker)


class Relation(Struct, omit_defaults=True):
    x: int
    y: int
    type: Annotated[str, Meta(pattern=r"\S", max_length=MAX_LABEL)]
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None


class Entry(Struct):
    id: Annotated[str, Meta(pattern=r"\S", max_length=MAX_NAME)] | int
    edus: list[Edu]
    relations: list[Relation] = []
