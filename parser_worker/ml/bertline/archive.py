"""BERTLine's weights as one zip file of safetensors and JSON."""

import io
import json
import zipfile

import msgspec
import safetensors.torch
from transformers import AutoConfig, AutoModel

from parser_worker.ml.bertline.network import Network, PairEncoder
from parser_worker.ml.networks import decode_settings

FORMAT = 1
_SETTINGS = "bertline.json"
_ENCODER = "config.json"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = "model.safetensors"


class Settings(msgspec.Struct, frozen=True):
    format: int
    encoder: str
    relations: tuple[str, ...]
    unit_tokens: int
    # Of the share of unlinked pairs that training saw; added to a logit, it undoes the sampling.
    log_sampled: float


def pack(settings: Settings, tokenizer: str, network: Network) -> bytes:
    tensors = {name: tensor.half() for name, tensor in network.state_dict().items()}
    members = {
        _SETTINGS: msgspec.json.encode(settings),
        _ENCODER: network.attacher.encoder.config.to_json_string(use_diff=True).encode(),
        _TOKENIZER: tokenizer.encode(),
        _WEIGHTS: safetensors.torch.save(tensors),
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            # With a fixed date, so equal weights are equal files.
            archive.writestr(zipfile.ZipInfo(name), data)
    return file.getvalue()


def unpack(weights: bytes) -> tuple[Settings, str, Network]:
    """It downloads nothing, and runs no code from the file."""
    with zipfile.ZipFile(io.BytesIO(weights)) as archive:
        settings = decode_settings(archive.read(_SETTINGS), "the bertline parser", Settings, FORMAT)
        config = AutoConfig.for_model(**json.loads(archive.read(_ENCODER)))
        encoders = (AutoModel.from_config(config, trust_remote_code=False) for _ in range(2))
        types = len(settings.relations)
        network = Network(*(PairEncoder(encoder.float(), types) for encoder in encoders))
        network.load_state_dict(safetensors.torch.load(archive.read(_WEIGHTS)))
        return settings, archive.read(_TOKENIZER).decode(), network.eval().requires_grad_(False)
