"""Trained networks as self-contained ONNX files."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from parser_worker.parsers.bilstm_settings import METADATA_KEY, Settings
from parser_worker.parsers.features import Inputs
from parser_worker.parsers.revising import Surroundings

_OPSET = 17
_OUTPUT = "probabilities"
_UNIT_AXES = {"words": {0: "words"}, "places": {0: "units", 1: "longest_unit"}, "unit_features": {0: "units"}}


class _MeanProbabilities(nn.Module):
    def __init__(self, networks: Sequence[nn.Module]) -> None:
        super().__init__()
        self.networks = nn.ModuleList(networks)

    def forward(self, *inputs: Tensor) -> Tensor:
        return torch.stack([network(*inputs).softmax(1) for network in self.networks]).mean(0)


def export(networks: Sequence[nn.Module], settings: Settings, sample: Inputs) -> bytes:
    """`sample` is any input, through which the networks are traced."""
    model = _trace(networks, sample._asdict())
    helper.set_model_props(model, {METADATA_KEY: msgspec.json.encode(settings).decode()})
    return bytes(model.SerializeToString())


def export_reviser(reviser: nn.Module, sample: Surroundings) -> bytes:
    return bytes(_trace([reviser], sample._asdict()).SerializeToString())


def _trace(networks: Sequence[nn.Module], sample: Mapping[str, NDArray[Any]]) -> onnx.ModelProto:
    with TemporaryDirectory() as folder, warnings.catch_warnings():
        file = Path(folder) / "network.onnx"
        # The tracing exporter needs no further package. It warns of its age, and of LSTM batches, which are never used.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _MeanProbabilities(networks).eval(),
            tuple(torch.from_numpy(array) for array in sample.values()),
            str(file),
            input_names=list(sample),
            output_names=[_OUTPUT],
            dynamic_axes={name: _UNIT_AXES.get(name, {0: "pairs"}) for name in (*sample, _OUTPUT)},
            opset_version=_OPSET,
            dynamo=False,
        )
        model = onnx.load_from_string(file.read_bytes())
    store_in_half_precision(model.graph)
    onnx.checker.check_model(model)
    return model


def store_in_half_precision(graph: onnx.GraphProto) -> None:
    """Halves the file. ONNX Runtime folds the casts as it loads, so the arithmetic stays in single precision."""
    for tensor in graph.initializer:
        if tensor.data_type == TensorProto.FLOAT:
            name, stored = tensor.name, f"{tensor.name}.half"
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), stored))
            graph.node.insert(0, helper.make_node("Cast", [stored], [name], to=TensorProto.FLOAT))
