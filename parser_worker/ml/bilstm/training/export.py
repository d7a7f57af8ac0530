"""Trained networks as self-contained ONNX files."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from parser_worker.ml.bilstm.features import Inputs
from parser_worker.ml.bilstm.revising import Surroundings
from parser_worker.ml.bilstm.settings import METADATA_KEY, Settings
from parser_worker.ml.training.tracing import trace

_OUTPUT = "probabilities"
_UNIT_AXES = {
    "words": {0: "words"},
    "places": {0: "units", 1: "longest_unit"},
    "unit_features": {0: "units"},
}


class _MeanProbabilities(nn.Module):
    def __init__(self, networks: Sequence[nn.Module]) -> None:
        super().__init__()
        self.networks = nn.ModuleList(networks)

    def forward(self, *inputs: Tensor) -> Tensor:
        return torch.stack([network(*inputs).softmax(1) for network in self.networks]).mean(0)


def export(networks: Sequence[nn.Module], settings: Settings, sample: Inputs) -> bytes:
    """`sample` is any input, through which the networks are traced."""
    return _trace(networks, sample, {METADATA_KEY: settings})


def export_reviser(reviser: nn.Module, sample: Surroundings) -> bytes:
    return _trace([reviser], sample, {})


def _trace(
    networks: Sequence[nn.Module], sample: Inputs | Surroundings, metadata: Mapping[str, Settings]
) -> bytes:
    axes = {name: _UNIT_AXES.get(name, {0: "pairs"}) for name in (*sample._fields, _OUTPUT)}
    return trace(_MeanProbabilities(networks), sample._asdict(), [_OUTPUT], axes, metadata)
