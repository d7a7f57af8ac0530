"""Fine-tuning an encoder in a way that an interruption does not change."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from parser_worker.interfaces import Training
from parser_worker.ml.bertline.options import BertlineOptions

WARM_UP = 0.06  # of the steps
CHECKPOINT_STEPS = 250
Batch = TypeVar("Batch")


def fine_tune(
    stage: str,
    model: nn.Module,
    batches: Sequence[Batch],
    loss: Callable[[Batch], Tensor],
    training: Training,
    options: BertlineOptions,
) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.01, fused=True)
    checkpoint = training.checkpoints and training.checkpoints / f"{stage.lower()}.safetensors"
    start = _restore(checkpoint, model, optimiser) if checkpoint and checkpoint.exists() else 0
    total = len(batches)
    model.train()
    for step in range(start, total):
        training.progress(stage, step, total)
        # So that a resumed run drops out the same units.
        torch.manual_seed(hash((training.seed, step)))
        rate = min(1, (step + 1) / (WARM_UP * total)) * (1 - step / total)
        optimiser.param_groups[0]["lr"] = options.learning_rate * rate
        optimiser.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=options.bf16):
            value = loss(batches[step])
        value.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        if checkpoint and ((step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == total):
            _save(checkpoint, model, optimiser, step + 1)
    training.progress(stage, total, total)
    optimiser.zero_grad()
    model.eval()


def _save(path: Path, model: nn.Module, optimiser: torch.optim.Optimizer, steps: int) -> None:
    tensors = {"steps": torch.tensor(steps)}
    tensors |= {f"model/{name}": value for name, value in model.state_dict().items()}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": value for name, value in state.items()}
    save_file(tensors, partial := path.with_suffix(".partial"))
    partial.replace(path)


def _restore(path: Path, model: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """Returns how many steps had been taken."""
    tensors = load_file(path)
    steps = int(tensors.pop("steps"))
    parts: dict[str, dict[str, Tensor]] = {}
    for key, value in tensors.items():
        part, _, name = key.partition("/")
        parts.setdefault(part, {})[name] = value.clone()
    model.load_state_dict(parts.pop("model"))
    states = {int(number): state for number, state in parts.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": states})
    return steps
