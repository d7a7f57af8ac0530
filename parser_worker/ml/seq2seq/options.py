"""What `train --set` can change."""

from typing import Annotated

from msgspec import Meta

from parser_worker.ml.training.options import Count, Dropout, Options, Width


class Seq2seqOptions(Options, frozen=True):
    hidden: Annotated[Width, Meta(description="Units of each GRU")] = 200
    embedding: Annotated[Width, Meta(description="The width of the word vectors")] = 100
    history: Annotated[
        int, Meta(ge=0, description="The last tokens of the chat that it reads; 0 is all")
    ] = 40
    dropout: Annotated[Dropout, Meta(description="In the decoder")] = 0.4
    epochs: Annotated[
        Count, Meta(description="The most. It stops once perplexity has risen twice in a row.")
    ] = 40
    vectors: Annotated[
        str, Meta(description="A file of word vectors", extra_json_schema={"format": "path"})
    ] = ""
