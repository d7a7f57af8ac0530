"""What a weights file says about itself, in its ONNX metadata."""

from msgspec import Struct

from parser_worker.ml.parsing.decoding import Thresholds

METADATA_KEY = "blocktalk.bilstm"
FORMAT = 1  # of the network's inputs. Weights in another format would run, and predict nonsense.


class Settings(Struct, frozen=True):
    format: int
    vocabulary: tuple[str, ...]
    relations: tuple[str, ...]
    thresholds: Thresholds
    # The second pass, as an ONNX file of its own. A few dialogues are too few to train it on.
    reviser: bytes = b""
