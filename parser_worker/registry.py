"""Every model, by name. Adding one means one module and one entry in `REGISTRY`.

Classes and trainers are named in strings, so that start-up imports no model and no PyTorch.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import msgspec

from annotator.errors import UserError
from annotator.jobs.catalogue import Kind, find_model
from parser_worker.interfaces import Parser, Segmenter, Training
from parser_worker.ml.training import options

DEFAULT_PARSER = "bilstm"
SEGMENTER = "segmenter"


@dataclass(frozen=True)
class Model:
    """If it has a trainer, its class takes the bytes of its weights. Otherwise it takes nothing."""

    name: str
    kind: Kind
    factory: str  # `module:Class`, within this package
    trainer: str | None = None  # `module:function`, likewise
    settings: type[options.Options] = options.Options
    summary: str = ""  # for a model with no card
    extension: str = "onnx"  # of its weights
    packages: tuple[str, ...] = ()  # of the `train` extra, if it cannot even run without them

    @property
    def _folder(self) -> Path:
        return Path(__file__).parent.joinpath(*self.factory.split(".")[:-1])

    @cached_property
    def card(self) -> dict[str, Any]:
        file = self._folder / f"{self.name}.json"
        if not file.exists():
            return {"summary": self.summary}
        return msgspec.json.decode(file.read_bytes(), type=dict[str, Any])

    @property
    def shipped(self) -> Path:
        return self._folder / f"{self.name}.{self.extension}"

    def load(self, weights: bytes | None = None) -> Any:
        """With the given weights, or else the shipped ones."""
        if self.trainer:
            return self._shipped_model if weights is None else _resolve(self.factory)(weights)
        if weights is not None:
            raise UserError(f"{self.name} takes no weights.")
        return _resolve(self.factory)()

    @cached_property
    def _shipped_model(self) -> Any:
        """A model does not change once it is made, so jobs and threads share it."""
        if not self.shipped.exists():
            raise UserError(
                f"{self.name} ships no weights. Make some with `train {self.name}`, which needs the `train` extra. "
                "Studies and campaigns use them once they are promoted on the Models page, and `parse` with --weights."
            )
        return _resolve(self.factory)(self.shipped.read_bytes())

    def train(self, training: Training) -> bytes:
        assert self.trainer
        weights: bytes = _resolve(self.trainer)(training)
        return weights


def _resolve(name: str) -> Any:
    return resolve_name(f"{__package__}.{name}")


def _seq2seq(name: str, trainer: str) -> Model:
    factory = "ml.seq2seq.generator:Seq2seq"
    return Model(name, "generator", factory, f"ml.seq2seq.training.trainer:{trainer}", options.Seq2seqOptions)


REGISTRY = {
    model.name: model
    for model in (
        Model(
            "grounded",
            "generator",
            "ml.grounded.generator:Grounded",
            "ml.grounded.training.trainer:train",
            options.GroundedOptions,
        ),
        Model("planner", "generator", "ml.planner.generator:Planner"),
        _seq2seq("seq2seq", "train_plain"),
        _seq2seq("seq2seq-global", "train_global"),
        _seq2seq("seq2seq-local", "train_local"),
        _seq2seq("seq2seq-global-local", "train_global_local"),
        Model(
            DEFAULT_PARSER,
            "parser",
            "ml.bilstm.parser:BilstmParser",
            "ml.bilstm.training.trainer:train",
            options.BilstmOptions,
        ),
        Model(
            "bertline",
            "parser",
            "ml.bertline.parser:Bertline",
            "ml.bertline.training.trainer:train",
            options.BertlineOptions,
            extension="zip",
            packages=("torch", "transformers"),
        ),
        Model(
            SEGMENTER,
            "segmenter",
            "ml.segmenter.segmenter:Segmenter",
            "ml.segmenter.training.trainer:train",
            options.SegmenterOptions,
        ),
    )
}


def load_parser(name: str, weights: bytes | None = None) -> Parser:
    parser: Parser = REGISTRY[find_model(name, "parser").name].load(weights)
    return parser


def load_segmenter(weights: bytes | None = None) -> Segmenter:
    segmenter: Segmenter = REGISTRY[SEGMENTER].load(weights)
    return segmenter
