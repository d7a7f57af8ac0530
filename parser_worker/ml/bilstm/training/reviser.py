"""The second pass, which corrects the first in the light of the links around a pair and of a
person's decisions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from parser_worker.ml.bilstm.revising import Known, Pairs, Surroundings, Table, surroundings
from parser_worker.ml.bilstm.training.examples import Example
from parser_worker.ml.parsing.decoding import NO_LINK

WIDTH = 32
TYPE_WIDTH = 32
LEARNING_RATE = 0.003
WEIGHT_DECAY = 1.0
DROPOUT = 0.3
DIALOGUES = 4  # in a step


class Draft(NamedTuple):
    """A first pass over a dialogue that it had not learned from, so it errs as it will in use."""

    pairs: Pairs
    answers: Table


def make_draft(example: Example, probabilities: Table) -> Draft:
    inputs, answers = example
    pairs = Pairs(inputs.sources, inputs.targets, inputs.pair_features, probabilities)
    kept = pairs.likely | (answers[:, NO_LINK] == 0)
    return Draft(pairs.take(kept), answers[kept])


class Reviser(nn.Module):
    """One small network serves every type, so what is learned from the common types holds for the
    rare ones."""

    def __init__(self, sample: Surroundings) -> None:
        super().__init__()
        _, classes, kinds = sample.evidence.shape
        self.whole = nn.Linear(classes * kinds + sample.features.shape[1], WIDTH)
        self.dropout = nn.Dropout(DROPOUT)
        self.summary = nn.Linear(WIDTH + kinds, TYPE_WIDTH)
        self.own = nn.Linear(kinds, TYPE_WIDTH)
        self.types = nn.Parameter(torch.zeros(classes, TYPE_WIDTH))
        self.hidden = nn.Linear(TYPE_WIDTH, TYPE_WIDTH)
        self.shared_change = nn.Linear(TYPE_WIDTH, 1, bias=False)
        self.change = nn.Linear(WIDTH, classes, bias=False)
        for layer in (self.shared_change, self.change):
            # With little to learn from, it leaves the first pass as it is.
            nn.init.zeros_(layer.weight)

    def forward(self, logits: Tensor, evidence: Tensor, features: Tensor) -> Tensor:
        whole = self.dropout(self.whole(torch.cat([evidence.flatten(1), features], 1)).relu())
        each = self.own(evidence) + self.types
        each = each + self.summary(torch.cat([whole, evidence[:, 0]], 1))[:, None]
        changed = logits + self.change(whole)
        return changed + self.shared_change(self.hidden(each.relu()).relu())[:, :, 0]


def reveal(draft: Draft, rng: np.random.Generator) -> tuple[Known, Known, Known]:
    """Parts of the gold graph, as one way of working uncovers them before, at and after a unit."""
    pairs, answers = draft
    gold = answers[:, NO_LINK] == 0
    chance = 1 - pairs.probabilities[:, NO_LINK]
    shown = rng.random(len(gold)) < (chance / 0.5) ** 1.5
    links = np.column_stack([gold, answers[:, NO_LINK + 1 :] > 0]).astype(np.float32)

    def decide(decided: np.ndarray) -> Known:
        return Known(links * decided[:, None], decided & ~gold)

    def some(share: float | Table) -> np.ndarray:
        return rng.random(len(gold)) < share

    nothing = Known.nothing(pairs)
    done = decide(gold | shown & some(0.8))
    ways = ["none", "reading", "passed", "scattered", "by confidence"]
    way = rng.choice(ways, p=[0.25, 0.45, 0.06, 0.14, 0.1])
    if way == "reading":
        # A unit is untouched, or its suggestions are being judged, or what they missed is being
        # drawn.
        stage = rng.choice(3, pairs.targets.max() + 1, p=[0.3, 0.45, 0.25])[pairs.targets]
        judged = (stage == 1) & shown & some(0.7)
        drawn = (stage == 2) & gold & some(1 - 0.7 * chance)
        return done, decide(judged | drawn), nothing
    if way == "scattered":
        known = decide((gold | shown) & some(0.6 * rng.random()))
    elif way == "by confidence":
        confident = pairs.probabilities[:, NO_LINK + 1 :].max(1) > rng.uniform(0.5, 1)
        known = decide(shown & (confident == (rng.random() < 0.5)))
    else:
        known = done if way == "passed" else nothing
    return known, known, known


def fit_reviser(
    drafts: Sequence[Draft], epochs: int, tick: Callable[[float], None]
) -> tuple[Reviser, Surroundings]:
    """The second pass, and an input to trace it with."""
    rng = np.random.default_rng(int(torch.randint(2**62, ())))
    pairs = drafts[0].pairs
    nothing = Known.nothing(pairs)
    sample = surroundings(pairs, np.arange(len(pairs.sources)), nothing, nothing, nothing)
    reviser = Reviser(sample)
    optimiser = torch.optim.AdamW(reviser.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    order = np.concatenate([rng.permutation(len(drafts)) for _ in range(epochs)])
    for start in range(0, len(order), DIALOGUES):
        done = start / len(order)
        tick(done)
        questions = [_question(drafts[index], rng) for index in order[start : start + DIALOGUES]]
        inputs, answers = zip(*questions, strict=True)
        joined = [np.concatenate(arrays) for arrays in zip(*inputs, strict=True)]
        logits = reviser(*map(torch.from_numpy, joined))
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done)
        optimiser.zero_grad()
        wanted = torch.from_numpy(np.concatenate(answers))
        loss = nn.functional.cross_entropy(logits, wanted, reduction="sum") / 500
        loss.backward()
        optimiser.step()
    return reviser.eval().requires_grad_(False), sample


def _question(draft: Draft, rng: np.random.Generator) -> tuple[Surroundings, Table]:
    before, here, after = reveal(draft, rng)
    rows = np.flatnonzero(here.open & draft.pairs.likely)
    return surroundings(draft.pairs, rows, before, here, after), draft.answers[rows]
