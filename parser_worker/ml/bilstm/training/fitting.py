"""Fitting one network."""

from collections.abc import Callable, Sequence
from copy import deepcopy

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from parser_worker.ml.bilstm.training.batches import batches, join
from parser_worker.ml.bilstm.training.examples import Example
from parser_worker.ml.bilstm.training.network import Network
from parser_worker.ml.parsing.decoding import NO_LINK

LEARNING_RATE = 0.004
WEIGHT_DECAY = 0.1
CONSISTENCY = 1.0  # the weight of disagreement in the loss
WARM_UP = 0.03  # of the steps
AVERAGED = 0.12  # the share of the steps that the moving average of the weights remembers
HELD_FOR = 0.75  # of the epochs
LEAST_CHANCE = 0.1  # that a pair takes part in a step
SURE_CHANCE = 0.01  # a pair that seemed this likely to be a link always does

Probabilities = NDArray[np.float32]


def fit(
    network: Network,
    data: Sequence[Example],
    held: Sequence[int],
    epochs: int,
    tick: Callable[[float], None],
) -> tuple[Network, list[Probabilities]]:
    """The moving average of the weights, and its predictions for the `held` examples from before it
    saw them.

    Those examples join the others for the last epochs. `tick` is told the share of the work that is
    done.
    """
    rng = np.random.default_rng(int(torch.randint(2**62, ())))
    average = deepcopy(network).requires_grad_(False).eval()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    chances = [np.full(len(example.answers), 2 * LEAST_CHANCE) for example in data]

    def plan(indices: Sequence[int], count: int) -> list[list[int]]:
        lengths = [len(data[index].inputs.places) for index in indices]
        dealt = (batch for _ in range(count) for batch in batches(lengths, rng))
        return [[indices[n] for n in batch] for batch in dealt]

    first_epochs = max(1, int(HELD_FOR * epochs))
    first = plan(sorted(set(range(len(data))) - set(held)), first_epochs)
    steps = first + plan(range(len(data)), epochs - first_epochs)
    units = sum(len(example.inputs.places) for example in data) / len(data)
    unseen = []
    for step, batch in enumerate(steps, 1):
        done = step / len(steps)
        tick(done)
        # The rate ends at a fifth of its peak, not at zero, so that there is still something to
        # average.
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(done / WARM_UP, 1 - 0.8 * done)
        optimiser.zero_grad()
        chosen = [data[index] for index in batch]
        loss = _loss(network, chosen, [chances[index] for index in batch], rng)
        (loss / (units * len(batch))).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        share = min(1, max(1 / step, 1 / (AVERAGED * len(steps))))
        for mean, weights in zip(average.parameters(), network.parameters(), strict=True):
            mean.lerp_(weights.detach(), share)
        if step == len(first):
            outputs = (average(*map(torch.from_numpy, data[index].inputs)) for index in held)
            unseen = [logits.softmax(1).numpy() for logits in outputs]
    return average, unseen


def _loss(
    network: Network,
    batch: Sequence[Example],
    chances: Sequence[NDArray[np.float64]],
    rng: np.random.Generator,
) -> Tensor:
    """Cross-entropy, summed so that a link counts the same in a long dialogue as in a short one.

    Each dialogue is read twice, with different dropout, and disagreement between the readings is
    penalised too (R-Drop). On a corpus this small, that makes the network less overconfident.

    Most pairs are plainly not links. Each takes part with its chance, which this updates, and is
    weighted by the inverse of it, so the loss is unbiased.
    """
    inputs = []
    answers = []
    weights = []
    drawn = []
    for (whole, answer), chance in zip(batch, chances, strict=True):
        chance[answer[:, NO_LINK] == 0] = 1
        rows = np.flatnonzero(rng.random(len(chance)) < chance)
        sampled = whole._replace(sources=whole.sources[rows], targets=whole.targets[rows])
        inputs.append(sampled._replace(pair_features=whole.pair_features[rows]))
        answers.append(answer[rows])
        weights.append(1 / chance[rows])
        drawn.append(rows)
    tensors, orders = join(inputs * 2)
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        logits = network(*tensors, orders=orders)
    weight = torch.from_numpy(np.concatenate(weights)).float()
    first, second = logits[: 2 * len(weight)].log_softmax(1).chunk(2)
    linked = 1 - torch.minimum(first, second)[:, NO_LINK].detach().exp()
    parts = linked.split([len(rows) for rows in drawn])
    for chance, rows, part in zip(chances, drawn, parts, strict=True):
        chance[rows] = (part.numpy() / SURE_CHANCE).clip(LEAST_CHANCE, 1)
    wanted = torch.from_numpy(np.concatenate(answers))
    error = -(wanted * (first + second)).sum(1)
    disagreement = ((first.exp() - second.exp()) * (first - second)).sum(1)
    return weight @ (error + CONSISTENCY * disagreement) / 2
