"""What `train --set` can change."""

from typing import Annotated

from msgspec import Meta

from parser_worker.ml.training.options import Options


class TaggerOptions(Options, frozen=True):
    penalty: Annotated[float, Meta(gt=0, le=1000, description="On large weights")] = 0.1
    balance: Annotated[float, Meta(ge=0, le=1, description="How far to favour rare labels")] = 0.2
    encoder: Annotated[str, Meta(description="A BERT to fine-tune as well, to be downloaded")] = ""
