"""Opening ONNX weights, which carry their model's settings in their metadata."""

from typing import TypeVar

import msgspec
import onnxruntime

from annotator.errors import UserError

Settings = TypeVar("Settings")


class _Format(msgspec.Struct):
    format: int


def open_session(weights: bytes) -> onnxruntime.InferenceSession:
    """On one thread, since web and worker threads already share the cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def open_network(
    weights: bytes, model: str, *, key: str, shape: type[Settings], version: int
) -> tuple[onnxruntime.InferenceSession, Settings]:
    """`model` names it in errors, and `version` is the `format` that its settings must have."""
    try:
        network = open_session(weights)
        stored = network.get_modelmeta().custom_metadata_map[key]
        if msgspec.json.decode(stored, type=_Format).format == version:
            return network, msgspec.json.decode(stored, type=shape)
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise UserError(f"These are not weights of {model}, or the file is damaged.") from error
    cause = f"These weights of {model} come from another version of Blocktalk."
    raise UserError(f"{cause} Train it again.")
