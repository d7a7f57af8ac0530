"""A network as an ONNX model, by tracing one input through it."""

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
from torch import nn

_OPSET = 17


def trace(
    network: nn.Module,
    sample: Mapping[str, NDArray[Any]],
    outputs: Sequence[str],
    axes: Mapping[str, Mapping[int, str]],
    metadata: Mapping[str, msgspec.Struct],
) -> bytes:
    """`axes` names the axes of inputs and outputs whose size varies."""
    inputs = tuple(map(torch.from_numpy, sample.values()))
    names: dict[str, Any] = {"input_names": list(sample), "output_names": outputs}
    names |= {"dynamic_axes": axes, "opset_version": _OPSET}
    # The exporter warns of its age.
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        file = Path(folder) / "network.onnx"
        torch.onnx.export(network.eval(), inputs, str(file), dynamo=False, **names)
        model = onnx.load(file)
    store_in_half_precision(model.graph)
    as_json = {key: msgspec.json.encode(value).decode() for key, value in metadata.items()}
    helper.set_model_props(model, as_json)
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())


def store_in_half_precision(graph: onnx.GraphProto) -> None:
    """Halves the file.

    ONNX Runtime folds the casts as it loads, so the arithmetic stays in single precision.
    """
    for tensor in graph.initializer:
        if tensor.data_type == TensorProto.FLOAT:
            name = tensor.name
            stored = f"{tensor.name}.half"
            halved = numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(halved, stored))
            graph.node.insert(0, helper.make_node("Cast", [stored], [name], to=TensorProto.FLOAT))
