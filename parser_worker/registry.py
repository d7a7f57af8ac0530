"""Every model, by name. Adding one means one module and one line here.

Classes are named in strings, so that start-up imports no model and no PyTorch.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import msgspec

from annotator.jobs.catalogue import Kind, find_model
from parser_worker.interfaces import Generator, Parser

WEIGHTS = Path(__file__).parent / "weights"
DEFAULT_PARSER = "bilstm"


@dataclass(frozen=True)
class Model:
    """Its card is `weights/<name>.json`. If it can be trained, its class takes the bytes of `weights/<name>.onnx`."""

    name: str
    kind: Kind
    factory: str
    trainer: str | None = None

    @cached_property
    def card(self) -> dict[str, Any]:
        return msgspec.json.decode((WEIGHTS / f"{self.name}.json").read_bytes(), type=dict[str, Any])

    def load(self, weights: bytes | None = None) -> Any:
        """With the given weights, or else the shipped ones."""
        if self.trainer is None:
            return resolve_name(self.factory)()
        return resolve_name(self.factory)((WEIGHTS / f"{self.name}.onnx").read_bytes() if weights is None else weights)


REGISTRY = {
    model.name: model
    for model in (
        Model("planner", "generator", "parser_worker.generators.planner:Planner"),
        Model("bilstm", "parser", "parser_worker.parsers.bilstm:BilstmParser", "parser_worker.training.bilstm:train"),
    )
}


def can_train() -> bool:
    return all(find_spec(package) for package in ("torch", "onnx"))


@cache
def load_generator(name: str) -> Generator:
    generator: Generator = REGISTRY[find_model(name, "generator").name].load()
    return generator


def load_parser(name: str, weights: bytes | None = None) -> Parser:
    parser: Parser = REGISTRY[find_model(name, "parser").name].load(weights)
    return parser
