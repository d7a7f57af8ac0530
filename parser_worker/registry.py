"""Every model, by name. Adding one means one module and one line here.

Classes are named in strings, so that start-up imports no model and no PyTorch.
"""

from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import msgspec

from annotator.errors import UserError
from annotator.jobs.catalogue import Kind, find_model
from parser_worker.interfaces import Generator, Parser, Segmenter

WEIGHTS = Path(__file__).parent / "weights"
DEFAULT_PARSER = "bilstm"
SEGMENTER = "segmenter"


@dataclass(frozen=True)
class Model:
    """Its card is `weights/<name>.json`. If it can be trained, its class takes the bytes of its weights."""

    name: str
    kind: Kind
    factory: str
    trainer: str | None = None
    extension: str = "onnx"  # of its weights
    packages: tuple[str, ...] = ()  # of the `train` extra, if it cannot even run without them

    @cached_property
    def card(self) -> dict[str, Any]:
        return msgspec.json.decode((WEIGHTS / f"{self.name}.json").read_bytes(), type=dict[str, Any])

    @property
    def shipped(self) -> Path:
        return WEIGHTS / f"{self.name}.{self.extension}"

    def load(self, weights: bytes | None = None) -> Any:
        """With the given weights, or else the shipped ones."""
        if self.trainer is None:
            return resolve_name(self.factory)()
        return self._shipped_model if weights is None else resolve_name(self.factory)(weights)

    @cached_property
    def _shipped_model(self) -> Any:
        """A model does not change once it is made, so jobs and threads share it."""
        if not self.shipped.exists():
            raise UserError(
                f"{self.name} ships no weights. Install the `train` extra, train it with `train {self.name}`, "
                "and choose the result on the Models page or pass it as --weights."
            )
        return resolve_name(self.factory)(self.shipped.read_bytes())


_GENERATORS, _PARSERS, _TRAINING = (f"parser_worker.{name}" for name in ("generators", "parsers", "training"))
_SEQ2SEQ = f"{_GENERATORS}.seq2seq:Seq2seq"
REGISTRY = {
    model.name: model
    for model in (
        Model("grounded", "generator", f"{_GENERATORS}.grounded:Grounded", f"{_TRAINING}.grounded:train"),
        Model("planner", "generator", f"{_GENERATORS}.planner:Planner"),
        Model("seq2seq", "generator", _SEQ2SEQ, f"{_TRAINING}.seq2seq:train_plain"),
        Model("seq2seq-global", "generator", _SEQ2SEQ, f"{_TRAINING}.seq2seq:train_global"),
        Model("seq2seq-local", "generator", _SEQ2SEQ, f"{_TRAINING}.seq2seq:train_local"),
        Model("seq2seq-global-local", "generator", _SEQ2SEQ, f"{_TRAINING}.seq2seq:train_global_local"),
        Model("bilstm", "parser", f"{_PARSERS}.bilstm:BilstmParser", f"{_TRAINING}.bilstm:train"),
        Model(
            "bertline",
            "parser",
            "parser_worker.bertline.parser:Bertline",
            f"{_TRAINING}.bertline:train",
            "zip",
            ("torch", "transformers"),
        ),
        Model("segmenter", "segmenter", f"{_PARSERS}.segmenter:Segmenter", f"{_TRAINING}.segmenter:train"),
    )
}


def can_train() -> bool:
    return all(find_spec(package) for package in ("torch", "onnx"))


def load_generator(name: str, weights: bytes | None = None) -> Generator:
    generator: Generator = REGISTRY[find_model(name, "generator").name].load(weights)
    return generator


def load_parser(name: str, weights: bytes | None = None) -> Parser:
    parser: Parser = REGISTRY[find_model(name, "parser").name].load(weights)
    return parser


def load_segmenter(weights: bytes | None = None) -> Segmenter:
    segmenter: Segmenter = REGISTRY[SEGMENTER].load(weights)
    return segmenter
