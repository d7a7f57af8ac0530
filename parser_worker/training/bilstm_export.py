"""A trained network as one self-contained ONNX file."""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from parser_worker.parsers.bilstm_settings import METADATA_KEY, Settings
from parser_worker.parsers.features import Inputs
from parser_worker.training.bilstm_network import Network

_OPSET = 17
_OUTPUT = "probabilities"
_AXES = {
    "words": {0: "words"},
    "places": {0: "units", 1: "longest_unit"},
    "unit_features": {0: "units"},
    **{name: {0: "pairs"} for name in ("sources", "targets", "pair_features", _OUTPUT)},
}


class _Probabilities(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.network(*inputs).softmax(1)


def export(network: Network, settings: Settings, sample: Inputs) -> bytes:
    """`sample` is any input, through which the network is traced."""
    with TemporaryDirectory() as folder, warnings.catch_warnings():
        file = Path(folder) / "network.onnx"
        # The tracing exporter needs no further package. It warns of its age, and of LSTM batches, which are never used.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Probabilities(network).eval(),
            tuple(torch.from_numpy(array) for array in sample),
            str(file),
            input_names=list(Inputs._fields),
            output_names=[_OUTPUT],
            dynamic_axes=_AXES,
            opset_version=_OPSET,
            dynamo=False,
        )
        model = onnx.load_from_string(file.read_bytes())
    _store_in_half_precision(model.graph)
    helper.set_model_props(model, {METADATA_KEY: msgspec.json.encode(settings).decode()})
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())


def _store_in_half_precision(graph: onnx.GraphProto) -> None:
    """Halves the file. ONNX Runtime folds the casts as it loads, so the arithmetic stays in single precision."""
    for tensor in graph.initializer:
        if tensor.data_type == TensorProto.FLOAT:
            name, stored = tensor.name, f"{tensor.name}.half"
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), stored))
            graph.node.insert(0, helper.make_node("Cast", [stored], [name], to=TensorProto.FLOAT))
