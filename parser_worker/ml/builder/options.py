"""What `train --set` can change."""

from typing import Annotated

from msgspec import Meta

from parser_worker.ml.training.options import Count, Dropout, Options


class BuilderOptions(Options, frozen=True):
    epochs: Annotated[Count, Meta(description="Passes over the Builder’s runs of moves")] = 10
    networks: Annotated[int, Meta(ge=1, le=8, description="Networks whose mean is taken")] = 3
    drills: Annotated[int, Meta(ge=0, le=20, description="Made-up instructions for each run")] = 5
    dropout: Annotated[Dropout, Meta(description="The share of units that are dropped")] = 0.35
