"""The segmenter: a BiLSTM over a game's tokens says where in a message, and at which run of moves,
a unit starts."""

from collections.abc import Iterable, Sequence

import msgspec

from annotator.sdrt.graph import Unit
from annotator.sdrt.segmentation import cut_into_units
from annotator.world.game import Event
from parser_worker.ml.networks import open_network
from parser_worker.ml.parsing.windows import windows
from parser_worker.ml.segmenter.tokens import Encoder, Token, tokenise

FORMAT = 1  # raised when the tokens or their features change
METADATA_KEY = "blocktalk.segmenter"


class Settings(msgspec.Struct, frozen=True):
    format: int
    forms: tuple[str, ...]
    threshold: float = 0.5


class Segmenter:
    """Nothing in it changes after it is made, so threads can share one."""

    def __init__(self, weights: bytes) -> None:
        self._network, self.settings = open_network(
            weights, "the segmenter", key=METADATA_KEY, shape=Settings, version=FORMAT
        )
        self._encode = Encoder(self.settings.forms)

    def segment(self, events: Sequence[Event]) -> tuple[Unit, ...]:
        """Discourse units that cover every message and move, anchored to these events."""
        tokens = tokenise(events)
        cuts = set()
        joined = set()
        for token, probability in zip(tokens, self._probabilities(tokens), strict=True):
            starts = probability >= self.settings.threshold
            if token.is_choice and token.moves and not starts:
                joined.add(token.event)
            elif token.is_choice and not token.moves and starts:
                cuts.add((token.event, token.offset))
        return cut_into_units(events, cuts, joined)

    def _probabilities(self, tokens: Sequence[Token]) -> Iterable[float]:
        for start, stop, core in windows(len(tokens)):
            (probabilities,) = self._network.run(None, self._encode(tokens[start:stop])._asdict())
            yield from probabilities[core.start : core.stop].tolist()
