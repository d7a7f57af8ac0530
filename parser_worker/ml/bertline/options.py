"""What `train --set` can change."""

from typing import Annotated

from msgspec import Meta

from parser_worker.ml.training.options import Count, Dropout, Options


class BertlineOptions(Options, frozen=True):
    encoder: Annotated[str, Meta(description="The Hugging Face name of a BERT-like encoder")] = (
        "google-bert/bert-base-cased"
    )
    epochs: Annotated[Count, Meta(description="Of attachment")] = 2
    label_epochs: Annotated[Count, Meta(description="Of labelling")] = 3
    linear_pairs: Annotated[
        Count, Meta(description="The most pairs that the linear layer is fitted to")
    ] = 100_000
    unit_tokens: Annotated[Count, Meta(description="How much of a unit is read")] = 128
    batch: Annotated[Count, Meta(description="Pairs a step")] = 32
    learning_rate: Annotated[
        float, Meta(gt=0, lt=1, description="The peak, after which it falls to zero")
    ] = 2e-5
    dropout: Annotated[Dropout, Meta(description="In the encoder")] = 0.1
    bf16: Annotated[
        bool, Meta(description="Faster on a CPU that has bfloat16, and far slower on others")
    ] = False
