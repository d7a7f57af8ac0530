"""A seq2seq network as one ONNX graph, which takes one step of the decoder for every hypothesis in
a beam.

Given no state, it first runs the encoder. Tracing cannot record that branch, so the graph is
written out here.
"""

from typing import Any

import msgspec
import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from parser_worker.ml.seq2seq.inputs import METADATA_KEY, Settings
from parser_worker.ml.seq2seq.training.network import Network

_OPSET = 17
_IR_VERSION = 8


def _node(kind: str, inputs: str, outputs: str, **attributes: Any) -> onnx.NodeProto:
    """Names are separated by spaces, and `_` skips an optional one."""
    names = [["" if name == "_" else name for name in side.split()] for side in (inputs, outputs)]
    return helper.make_node(kind, names[0], names[1], **attributes)


def _floats(name: str, *shape: str | int) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


def _ids(name: str, length: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.INT64, [length])


def _gru_weights(name: str, *directions: nn.GRU) -> dict[str, Tensor]:
    def stacked(parameter: str) -> Tensor:
        gates = (getattr(direction, parameter).chunk(3) for direction in directions)
        # In ONNX's order.
        return torch.stack([torch.cat([update, reset, new]) for reset, update, new in gates])

    bias = torch.cat([stacked("bias_ih_l0"), stacked("bias_hh_l0")], dim=1)
    weights = {f"{name}.W": stacked("weight_ih_l0"), f"{name}.R": stacked("weight_hh_l0")}
    return weights | {f"{name}.B": bias}


def _nodes(hidden: int, has_counters: bool) -> list[onnx.NodeProto]:
    gru: dict[str, Any] = {"hidden_size": hidden, "linear_before_reset": 1}
    both_ways = gru | {"direction": "bidirectional"}
    encode = [
        _node("Unsqueeze", "history one", "sequence"),
        _node("Gather", "embedding sequence", "embedded"),
        _node("GRU", "embedded encoder.W encoder.R encoder.B", "_ finals", **both_ways),
        _node("ReduceSum", "finals zero", "encoded", keepdims=0),
    ]
    go_on = [_node("Identity", "state", "given")]
    branches = {
        "else_branch": helper.make_graph(
            encode, "encode", [], [_floats("encoded", "beam", hidden)]
        ),
        "then_branch": helper.make_graph(go_on, "go on", [], [_floats("given", "beam", hidden)]),
    }
    add_counters = [
        _node("MatMul", "counters world.W", "weighted"),
        _node("Add", "weighted world.B", "shifted"),
        _node("Relu", "shifted", "world"),
        _node("Shape", "previous", "beam_size"),
        _node("Concat", "beam_size one", "column", axis=0),
        _node("Expand", "world column", "worlds"),
        _node("Concat", "words worlds", "inputs", axis=1),
    ]
    return [
        _node("Size", "state", "state_size"),
        _node("Cast", "state_size", "has_state", to=TensorProto.BOOL),
        _node("If", "has_state", "before", **branches),
        _node("Gather", "embedding previous", "words"),
        *(add_counters if has_counters else [_node("Identity", "words", "inputs")]),
        _node("Unsqueeze", "inputs zero", "step"),
        _node("Unsqueeze", "before zero", "initial"),
        _node("GRU", "step decoder.W decoder.R decoder.B _ initial", "_ final", **gru),
        _node("Squeeze", "final zero", "after"),
        _node("Gemm", "after output.W output.B", "logits", transB=1),
        _node("LogSoftmax", "logits", "scores"),
    ]


def export(network: Network, settings: Settings) -> bytes:
    """Weights are stored in half precision.

    ONNX Runtime folds the casts as it loads, and computes in single.
    """
    world = network.world
    weights = {
        "embedding": network.embedding.weight,
        **_gru_weights("encoder", network.forwards, network.backwards),
        **({"world.W": world.weight.T, "world.B": world.bias} if world else {}),
        **_gru_weights("decoder", network.decoder),
        "output.W": network.output.weight,
        "output.B": network.output.bias,
    }
    stored = {f"{name}.half": tensor.detach().half().numpy() for name, tensor in weights.items()}
    stored |= {"zero": np.array([0], dtype=np.int64), "one": np.array([1], dtype=np.int64)}
    casts = [_node("Cast", f"{name}.half", name, to=TensorProto.FLOAT) for name in weights]
    graph = helper.make_graph(
        [*casts, *_nodes(settings.hidden, network.world is not None)],
        "seq2seq",
        [
            _ids("history", "tokens"),
            _floats("counters", network.world.in_features if network.world else 0),
            _ids("previous", "beam"),
            _floats("state", "states", settings.hidden),
        ],
        [
            _floats("scores", "beam", network.output.out_features),
            _floats("after", "beam", settings.hidden),
        ],
        [numpy_helper.from_array(array, name) for name, array in stored.items()],
    )
    opsets = [helper.make_opsetid("", _OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    helper.set_model_props(model, {METADATA_KEY: msgspec.json.encode(settings).decode()})
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())
