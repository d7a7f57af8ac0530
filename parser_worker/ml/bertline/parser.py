"""The paper's parser. This module can be imported without the `train` extra."""

from collections.abc import Sequence

from annotator.errors import UserError
from annotator.sdrt.graph import Link, Unit
from parser_worker.ml.bertline.narration import second_pass
from parser_worker.ml.parsing.decoding import Choice, PairScores, Thresholds, as_links, decode
from parser_worker.ml.parsing.ranking import likeliest

NAME = "bertline"
# Each pair is judged alone, so a unit may get no parent.
THRESHOLDS = Thresholds(link=0.5, best_link=0.5)
_WORTH_LABELLING = 0.02  # as an alternative


class Bertline:
    def __init__(self, weights: bytes) -> None:
        from parser_worker.ml.bertline.first_pass import FirstPass

        try:
            self.first_pass = FirstPass(weights)
        except UserError:
            raise
        except Exception as error:
            # The errors of the four libraries that read the file share no narrower base.
            raise UserError(
                f"These are not weights of the {NAME} parser, or the file is damaged. "
                f"Make them with the command “train {NAME} -o FILE”."
            ) from error
        self.relations = self.first_pass.settings.relations
        self._last: tuple[tuple[Unit, ...], tuple[list[Choice], PairScores]] | None = None

    def parse(self, units: Sequence[Unit]) -> list[Link]:
        """Suggested links with their confidences.

        They all point forward, so they never form a cycle.
        """
        return as_links(units, self._read(units)[0], self.relations, NAME)

    def alternatives(self, units: Sequence[Unit]) -> list[Link]:
        """The likeliest links into each unit, best first, whether or not `parse` chooses them."""
        chosen, scores = self._read(units)
        choices = {choice[:3]: choice for choice in likeliest(scores) + chosen}.values()
        ranked = sorted(choices, key=lambda choice: (choice.target, -choice.confidence))
        return as_links(units, ranked, self.relations, NAME)

    def _read(self, units: Sequence[Unit]) -> tuple[list[Choice], PairScores]:
        """Pre-filling asks for a parse and then its alternatives, so the last reading is kept."""
        last = self._last
        if last is None or last[0] != tuple(units):
            pairs, _, linked = self.first_pass.attach(units)
            scores = self.first_pass.label(pairs, linked, _WORTH_LABELLING)
            chosen = second_pass(units, decode(scores, THRESHOLDS), self.relations)
            last = self._last = tuple(units), (chosen, scores)
        return last[1]
