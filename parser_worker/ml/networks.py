"""Opening weights, which carry their model's settings. ONNX files have them in their metadata."""

from typing import TypeVar

import msgspec
import onnxruntime

from annotator.errors import UserError

Settings = TypeVar("Settings")


class _Format(msgspec.Struct):
    format: int


def decode_settings(
    stored: str | bytes, model: str, shape: type[Settings], version: int
) -> Settings:
    """`model` names it in errors, and `version` is the `FORMAT` of its inputs.

    Every release so far writes the same formats, so a lower one is damage. Whoever raises a
    `FORMAT` must go on reading the old one: `tests/releases` runs each release's weights.
    """
    found = msgspec.json.decode(stored, type=_Format).format
    if found > version:
        cause = f"These weights of {model} come from a newer release of Blocktalk."
        raise UserError(f"{cause} Upgrade Blocktalk to use them.")
    if found < version:
        raise ValueError(f"Nothing reads format {found}.")
    return msgspec.json.decode(stored, type=shape)


def open_session(weights: bytes) -> onnxruntime.InferenceSession:
    """On one thread, since web and worker threads already share the cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def open_network(
    weights: bytes, model: str, *, key: str, shape: type[Settings], version: int
) -> tuple[onnxruntime.InferenceSession, Settings]:
    try:
        network = open_session(weights)
        stored = network.get_modelmeta().custom_metadata_map[key]
        return network, decode_settings(stored, model, shape, version)
    except UserError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise UserError(f"These are not weights of {model}, or the file is damaged.") from error
