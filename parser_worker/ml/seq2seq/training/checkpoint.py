"""The state of a seq2seq training, saved after each epoch as plain arrays."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import torch
from torch import Tensor, nn

from parser_worker.ml.seq2seq.training.network import Network

_FILE = "epoch.npz"
_ADAM = ("step", "exp_avg", "exp_avg_sq")


@dataclass
class Run:
    network: Network
    best: Network  # as it was after the epoch with the lowest perplexity
    optimiser: torch.optim.Adam
    perplexities: list[float] = field(default_factory=list)

    def end_epoch(self, perplexity: float, folder: Path | None) -> None:
        if all(perplexity < earlier for earlier in self.perplexities):
            self.best.load_state_dict(self.network.state_dict())
        self.perplexities.append(perplexity)
        if folder is None:
            return
        tensors: dict[str, Tensor] = self._networks().state_dict()
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"adam.{index}.{name}": state[name] for name in _ADAM}
        arrays: dict[str, Any] = {name: tensor.numpy() for name, tensor in tensors.items()}
        unfinished = folder / f"unfinished-{_FILE}"
        np.savez(unfinished, perplexities=self.perplexities, **arrays)
        unfinished.replace(folder / _FILE)

    def resume(self, folder: Path | None) -> None:
        """With no checkpoint, or one that is damaged or of another network, the training starts
        afresh."""
        if folder is None:
            return
        try:
            with (folder / _FILE).open("rb") as file:
                saved = {name: torch.from_numpy(array) for name, array in np.load(file).items()}
        except (OSError, ValueError, EOFError, BadZipFile):
            return
        own = self._networks().state_dict()
        if any(name not in saved or saved[name].shape != own[name].shape for name in own):
            return
        self._networks().load_state_dict({name: saved[name] for name in own})
        indices = range(len(list(self.network.parameters())))
        state = {n: {name: saved[f"adam.{n}.{name}"] for name in _ADAM} for n in indices}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        self.perplexities = saved["perplexities"].tolist()

    def _networks(self) -> nn.Module:
        return nn.ModuleDict({"last": self.network, "best": self.best})
