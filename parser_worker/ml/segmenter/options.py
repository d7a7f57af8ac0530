"""What `train --set` can change."""

from typing import Annotated

from msgspec import Meta

from parser_worker.ml.training.options import Count, Options


class SegmenterOptions(Options, frozen=True):
    epochs: Annotated[Count, Meta(description="Passes over the games")] = 10
