"""What `train --set` can change."""

from typing import Annotated

from msgspec import Meta

from parser_worker.ml.training.options import Count, Options


class BilstmOptions(Options, frozen=True):
    epochs: Annotated[Count, Meta(description="Of each network, and of the second pass")] = 24
    networks: Annotated[Count, Meta(description="How many are trained and averaged")] = 1
