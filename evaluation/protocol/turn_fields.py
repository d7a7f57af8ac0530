"""How files name a turn: by `utterance`, `run` or `message`. A study stores it as one number."""

from typing import Annotated, Protocol

from msgspec import UNSET, Meta, UnsetType

from annotator.sdrt.moves import spell_moves
from annotator.world.turns import BuilderTurn, Player
from evaluation.protocol.acts import read_act

Number = Annotated[int, Meta(ge=0, extra_json_schema={"x-one-of": True})] | UnsetType


class NamesTurn(Protocol):
    @property
    def utterance(self) -> Number: ...
    @property
    def run(self) -> Number: ...
    @property
    def message(self) -> Number: ...


def turn_of(entry: NamesTurn) -> tuple[Player, int]:
    """Whose it is, and the number that a study stores."""
    named: list[tuple[Player, int]] = []
    if entry.utterance is not UNSET:
        named.append(("architect", entry.utterance))
    if entry.run is not UNSET:
        named.append(("builder", BuilderTurn("run", entry.run).code))
    if entry.message is not UNSET:
        named.append(("builder", BuilderTurn("message", entry.message).code))
    if len(named) != 1:
        raise ValueError("A scenario needs exactly one of `utterance`, `run` and `message`")
    return named[0]


def turn_fields(role: Player, code: int) -> dict[str, int]:
    """The inverse of `turn_of`, as in `{"run": 3}`."""
    if role == "architect":
        return {"utterance": code}
    turn = BuilderTurn.coded(code)
    return {turn.kind: turn.number}


def output_fields(role: Player, output: str) -> dict[str, str]:
    """A stored output as a file's columns: `text`, and for a Builder `moves` too."""
    if role == "architect":
        return {"text": output}
    act = read_act(output)
    return {"moves": spell_moves(act.moves), "text": act.text}
