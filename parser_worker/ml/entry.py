"""An entry in the list of models. It names its code in strings, so start-up imports no model."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

import msgspec

from annotator.errors import UserError
from annotator.predictors import Kind, Run
from annotator.world.needs import MDC_NEEDS, Needs
from parser_worker.interfaces import Training
from parser_worker.ml.training.extra import lacking
from parser_worker.ml.training.options import Options

BUILDER_NEEDS = replace(MDC_NEEDS, target=False)  # a Builder never sees one
_USUAL_NEEDS: dict[Kind, Needs] = {"generator": MDC_NEEDS, "builder": BUILDER_NEEDS}


def resolve(name: str) -> Any:
    return resolve_name(f"parser_worker.{name}")


@dataclass(frozen=True)
class Model:
    """If it has a trainer, its class takes the bytes of its weights. Otherwise it takes nothing.

    Its card, `<name>.json`, and its shipped weights lie beside the module of its class.
    """

    name: str
    kind: Kind
    factory: str  # `module:Class`, within `parser_worker`
    trainer: str | None = None  # `module:function`, likewise
    settings: type[Options] = Options
    summary: str = ""  # in place of a card
    extension: str = "onnx"  # of its weights
    packages: tuple[str, ...] = ()  # of the `train` extra, if it cannot even run without them
    suggests_again: bool = False  # a parser that can take an annotator's decisions into account
    knows: Needs | None = None  # if not the MDC's world for a player, and any for the rest

    metered: ClassVar[bool] = False

    def _file(self, extension: str) -> Path:
        *folders, _ = self.factory.split(".")
        return Path(__file__).parents[1].joinpath(*folders, f"{self.name}.{extension}")

    @cached_property
    def card(self) -> dict[str, Any]:
        if self.summary or not self._file("json").exists():
            return {"summary": self.summary}
        return msgspec.json.decode(self._file("json").read_bytes(), type=dict[str, Any])

    @property
    def needs(self) -> Needs:
        return self.knows or _USUAL_NEEDS.get(self.kind, Needs())

    @property
    def plays(self) -> bool:
        """As the Architect or the Builder. It learns from games, where others learn from graphs."""
        return self.kind in _USUAL_NEEDS

    @property
    def shipped(self) -> Path:
        return self._file(self.extension)

    @property
    def ships(self) -> bool:
        return bool(self.trainer) and self.shipped.exists()

    @property
    def endpoints(self) -> list[str]:
        return []

    @property
    def unavailable(self) -> str:
        return lacking(self.packages)

    def load(self, weights: bytes | None = None, run: Run | None = None) -> Any:
        """With the given weights, or else the shipped ones."""
        if self.trainer:
            return self._shipped_model if weights is None else resolve(self.factory)(weights)
        if weights is not None:
            raise UserError(f"{self.name} takes no weights.")
        return self._make(run or Run())

    def _make(self, run: Run) -> Any:
        """A model that has no weights."""
        return resolve(self.factory)()

    @cached_property
    def _shipped_model(self) -> Any:
        """A model does not change once it is made, so jobs and threads share it."""
        if not self.ships:
            raise UserError(
                f"{self.name} ships no weights. Make some with the command “train {self.name}”, "
                "which needs the “train” extra. Studies and campaigns use them once they are "
                "promoted on the Models page, and the parse command with --weights."
            )
        return resolve(self.factory)(self.shipped.read_bytes())

    def train(self, training: Training) -> bytes:
        assert self.trainer
        weights: bytes = resolve(self.trainer)(training)
        return weights
