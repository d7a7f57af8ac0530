"""One dialogue, as the file has it."""

from typing import Annotated

from msgspec import Meta, Struct

from annotator.formats.game_names import speaker_name
from annotator.formats.graphs import make_unit
from annotator.limits import MAX_LABEL, MAX_NAME
from annotator.sdrt.graph import Unit
from annotator.sdrt.moves import evident_moves, read_moves
from annotator.world.game import BUILDER

Confidence = Annotated[float, Meta(ge=0, le=1)]
_Coordinate = Annotated[int, Meta(ge=-9999, le=9999)]


class Marked(Struct, omit_defaults=True):
    """Words of a unit's text, in Unicode code points."""

    start: int
    end: int
    criterion: str
    label: Annotated[str, Meta(pattern=r"\S", max_length=MAX_LABEL)]
    blocks: list[tuple[_Coordinate, _Coordinate, _Coordinate]] = []
    confidence: Confidence | None = None


class Edu(Struct, omit_defaults=True):
    speaker: str
    text: str
    is_action: bool | None = None  # if it is not given, only “Builder” can act
    labels: dict[str, str | list[str | None] | None] = {}
    label_confidence: dict[str, Confidence | list[Confidence | None] | None] = {}
    spans: list[Marked] = []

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
    confidence: Confidence | None = None


class Entry(Struct):
    id: Annotated[str, Meta(pattern=r"\S", max_length=MAX_NAME)] | int
    edus: list[Edu]
    relations: list[Relation] = []
