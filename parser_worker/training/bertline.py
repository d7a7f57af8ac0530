"""Training BERTLine, in three stages: attachment, the linear layer, and multi-task labelling."""

from typing import Annotated

from msgspec import Meta, Struct

from parser_worker.bertline.extra import require_extra
from parser_worker.interfaces import Training

Count = Annotated[int, Meta(ge=1)]


class Options(Struct, frozen=True):
    encoder: str = "google-bert/bert-base-cased"  # a Hugging Face name, or a folder
    epochs: Count = 2
    label_epochs: Count = 3
    linear_pairs: Count = 100_000  # the most that the linear layer is fitted to
    unit_tokens: Count = 128
    batch: Count = 32
    learning_rate: Annotated[float, Meta(gt=0, lt=1)] = 2e-5
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.1
    bf16: bool = False  # about twice as fast on a CPU that has it, and far slower on one that does not


def train(training: Training) -> bytes:
    """Weights for `Bertline`. A training that was interrupted goes on from its last checkpoint."""
    options = training.options(Options)
    require_extra()
    from parser_worker.training.bertline_stages import run_stages

    return run_stages(training, options)
