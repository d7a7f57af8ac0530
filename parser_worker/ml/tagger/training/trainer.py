"""Training the tagger."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from annotator.errors import UserError
from parser_worker.interfaces import Training
from parser_worker.ml.tagger.features import Encoder, choose_rarities
from parser_worker.ml.tagger.options import TaggerOptions
from parser_worker.ml.tagger.pieces import Pieces
from parser_worker.ml.tagger.tagger import FORMAT, METADATA_KEY, Head, Settings, best_and_odds
from parser_worker.ml.tagger.training.examples import Choice, choices_of, examples_of
from parser_worker.ml.tagger.training.fitting import Rows, fit_calibration, fit_table, transposed
from parser_worker.ml.tagger.training.reader import Reader, fine_tune, pretrained
from parser_worker.ml.training.seeding import reproducible
from parser_worker.ml.training.tracing import trace

FOLDS = 5


class Network(nn.Module):
    """For one unit."""

    def __init__(self, table: Tensor, reader: Reader | None) -> None:
        super().__init__()
        self.table = nn.Parameter(table, requires_grad=False)
        self.reader = reader

    def forward(self, numbers: Tensor, values: Tensor, pieces: Tensor | None = None) -> Tensor:
        scores = values @ self.table[numbers]
        return (
            scores
            if self.reader is None or pieces is None
            else scores + self.reader(pieces[None])[0] / 2
        )


class Learner:
    """Of one head. With an encoder, its scores are the mean of that and the regression."""

    def __init__(self, choice: Choice, rarities: dict[str, float], training: Training) -> None:
        self.choice = choice
        self._training = training
        self._options = training.options(TaggerOptions)
        self._values = len(choice.values)
        self._right = torch.tensor(choice.right)
        self._weights = torch.tensor([each.weight for each in choice.examples])
        encode = Encoder(rarities)
        encoded = [encode(each.features) for each in choice.examples]
        self._rows = Rows(encoded)
        self._columns = transposed(encoded, 1 + len(rarities))
        self._start: Reader | None = None
        self.pieces: list[str] = []
        if self._options.encoder:
            texts = [each.words for each in choice.examples]
            self._start, self.pieces = pretrained(self._options.encoder, texts, len(choice.values))
            self._units = list(map(Pieces(self.pieces), texts))
            self._contexts = [encode.context(each.features) for each in choice.examples]

    def fit(self, held_out: Tensor | None = None) -> Network:
        weights = self._weights if held_out is None else self._weights * ~held_out
        right = self._right
        penalty = self._options.penalty
        table = fit_table(self._rows, self._columns, right, weights, self._values, penalty)
        reader = None
        if self._start:
            reader, own = fine_tune(
                self._start, self._units, self._contexts, right, weights, len(table)
            )
            table = (table + own) / 2
        counts = 1 + torch.bincount(right, weights, self._values)
        table[0] -= self._options.balance * counts.log()
        return Network(table, reader)

    def _held_out_scores(self) -> Tensor | None:
        """From models that saw nothing of each example's target. None if there is only one."""
        clusters = sorted({each.cluster for each in self.choice.examples})
        if len(clusters) < 2:
            return None
        random.Random(self._training.seed).shuffle(clusters)
        fold_of = {cluster: number % FOLDS for number, cluster in enumerate(clusters)}
        folds = torch.tensor([fold_of[each.cluster] for each in self.choice.examples])
        scores = torch.zeros(len(folds), self._values)
        for fold in range(min(FOLDS, len(clusters))):
            self._training.progress(f"Learning {self.choice.name}", fold, FOLDS + 1)
            network = self.fit(held := folds == fold)
            scores[held] = self._rows.times(network.table)[held]
            if network.reader:
                for rows in _by_length(held, self._units):
                    scores[rows] += network.reader.read([self._units[at] for at in rows]) / 2
        return scores

    def head(self) -> tuple[Head, str]:
        """With how well it did on held-out units."""
        choice = self.choice
        calibration = (1.0, 0.0)
        said = "There are too few dialogues to hold any out."
        if (scores := self._held_out_scores()) is not None:
            best, odds = map(torch.from_numpy, best_and_odds(scores.numpy()))
            calibration = fit_calibration(odds, (best == self._right).float(), self._weights)
            seen_as = np.array([each.seen_as for each in choice.examples])
            rows = {name: torch.from_numpy(seen_as == name) for name in ("units", "messages")}
            said = "; ".join(
                f"{_in_words(best[own], self._right[own])} {name}"
                for name, own in rows.items()
                if own.any()
            )
        parts = tuple(sorted({each.part for each in choice.examples}))
        return Head(choice.criterion.name, choice.values, parts, calibration), said


def _by_length(chosen: Tensor, units: Sequence[list[int]]) -> Sequence[Tensor]:
    """Those of like length go together, which saves padding."""
    rows = sorted(chosen.nonzero()[:, 0].tolist(), key=lambda at: len(units[at]))
    return torch.tensor(rows).split(128)


def _in_words(given: Tensor, right: Tensor) -> str:
    pairs = ((given == value, right == value) for value in right.unique())
    each_f1 = [2 * (said & meant).sum() / (said.sum() + meant.sum()) for said, meant in pairs]
    accuracy = (given == right).float().mean()
    return f"{accuracy:.3f} accuracy and {np.mean(each_f1):.3f} macro F1 on {len(right):,}"


def train(training: Training) -> bytes:
    """Weights for `Tagger`, which answer each choice and scale that the games have labels for."""
    examples = [each for game in training.games if game.graph for each in examples_of(game)]
    choices = [each for criterion in training.criteria for each in choices_of(criterion, examples)]
    if not choices:
        raise UserError(
            "There is nothing to learn from: the tagger needs units with two different answers "
            "to a choice or a scale. It learns neither spans nor free text."
        )
    if len(choices) > 1 and training.options(TaggerOptions).encoder:
        raise UserError("An encoder can learn only one single choice, and these labels hold more.")
    rarities = choose_rarities([each.features for each in examples])
    heads = []
    tables = []
    scores = {}
    with reproducible(training.seed):
        for choice in choices:
            learner = Learner(choice, rarities, training)
            head, scores[choice.name] = learner.head()
            network = learner.fit()
            heads.append(head)
            tables.append(network.table.data)
        criteria = tuple(dict.fromkeys(each.criterion for each in choices))
        settings = Settings(FORMAT, criteria, tuple(heads), rarities, learner.pieces, scores)
        sample: dict[str, np.ndarray] = {
            "numbers": np.zeros(2, np.int64),
            "values": np.ones(2, np.float32),
        }
        if network.reader:
            sample["pieces"] = np.zeros(3, np.int64)
        axes = {name: {0: "words" if name == "pieces" else "features"} for name in sample}
        whole = Network(torch.cat(tables, dim=1), network.reader)
        return trace(whole, sample, ["scores"], axes, {METADATA_KEY: settings})
