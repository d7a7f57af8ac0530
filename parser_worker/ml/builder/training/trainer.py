"""Training the `builder` network on the net moves of people's runs, and on their mirror images."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from random import Random

import numpy as np
import torch
from torch import Tensor

from annotator.errors import UserError
from parser_worker.interfaces import Training
from parser_worker.ml.builder.builder import FORMAT, METADATA_KEY, Metadata, one_step
from parser_worker.ml.builder.chat import PADDING, UNKNOWN, last_words
from parser_worker.ml.builder.inputs import StepInputs, number_words
from parser_worker.ml.builder.options import BuilderOptions
from parser_worker.ml.builder.training.drills import drill_after
from parser_worker.ml.builder.training.examples import Example, Run, example, joined, runs_of
from parser_worker.ml.builder.training.network import NEVER, Committee, Network
from parser_worker.ml.training.seeding import reproducible
from parser_worker.ml.training.tracing import trace

BATCH = 24  # runs
LEARNING_RATE = 0.004
WEIGHT_DECAY = 0.3
WORD_DROPOUT = 0.08
DRILLS = 3  # for each real run, at first
DRILL_CELLS = 32  # empty cells that are sampled at each step of a drill
LEAST_COUNT = 4  # of a word in the vocabulary
ANY_ORDER = 0.5  # the weight in the loss of making any of the run's moves, against the very next

_AXES = {
    "word_colours": {2: "colours"},
    "palette": {1: "colours"},
    "cells": {1: "cells"},
    "tints": {1: "cells", 3: "colours"},
    "allowed": {1: "cells", 2: "colours"},
    "offsets": {1: "cells", 2: "blocks"},
    "blocks": {1: "blocks"},
    "moves": {1: "cells", 2: "colours"},
}


def train(training: Training) -> bytes:
    options = training.options(BuilderOptions)
    runs = [run for game in training.games if game.backdrop.arena for run in runs_of(game)]
    vocabulary = choose_vocabulary(runs)
    real, drills = _examples(runs, number_words(vocabulary), options.drills, training)
    if not real:
        raise UserError("There is nothing to learn from: no Builder changed the world.")
    sample = real[0][0]
    networks = []
    with reproducible(training.seed), _without_denormals():
        for number in range(1, options.networks + 1):
            network = Network(
                len(vocabulary) + UNKNOWN + 1, sample.run, sample.steps, options.dropout
            )
            batches = schedule(real, drills, options.epochs)
            stage = f"Training network {number} of {options.networks}"
            networks.append(fit(network, batches, partial(training.progress, stage)))
    return export(networks, sample, vocabulary)


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Most cells' probabilities are tiny, and processors are slow with such numbers."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def _examples(
    runs: Sequence[Run], vocabulary: Mapping[str, int], drills_each: int, training: Training
) -> tuple[list[list[Example]], list[Example]]:
    """Each real run as it was and in the mirror, and the drills."""
    sampling = np.random.default_rng(training.seed)
    wording = Random(training.seed)
    real = []
    drills = []
    for done, run in enumerate(runs):
        training.progress("Reading the runs of moves", done, len(runs))
        both = (example(run, vocabulary, sampling, mirrored=side) for side in (False, True))
        if versions := list(filter(None, both)):
            real.append(versions)
        for drill in filter(None, (drill_after(run, wording) for _ in range(drills_each))):
            if found := example(drill, vocabulary, sampling, sampled=DRILL_CELLS):
                drills.append(found)
    return real, drills


def choose_vocabulary(runs: Sequence[Run]) -> tuple[str, ...]:
    counts: Counter[str] = Counter()
    for moment, _ in runs:
        assert moment.backdrop.arena
        words = last_words(moment.events, moment.backdrop.arena.names, mirrored=False)
        counts.update(word.text for word in words if word.runs_ago == 0 or word.text[0] == "<")
    return tuple(sorted(word for word, count in counts.items() if count >= LEAST_COUNT))


def export(networks: Sequence[Network], sample: Example, vocabulary: tuple[str, ...]) -> bytes:
    inputs = one_step(sample.run, StepInputs(*(array[0] for array in sample.steps)))
    metadata = {METADATA_KEY: Metadata(FORMAT, vocabulary)}
    return trace(Committee(networks), inputs, ["moves", "stop"], _AXES, metadata)


def _batches(examples: Sequence[Example]) -> list[list[Example]]:
    """Worlds of about one size go together, so that little is padding."""
    shuffled = [examples[n] for n in torch.randperm(len(examples))]
    batches = []
    for start in range(0, len(shuffled), 6 * BATCH):
        part = sorted(shuffled[start : start + 6 * BATCH], key=lambda e: e.steps.cells.shape[1])
        batches += [part[first : first + BATCH] for first in range(0, len(part), BATCH)]
    return [batches[n] for n in torch.randperm(len(batches))]


def schedule(
    real: Sequence[Sequence[Example]], drills: Sequence[Example], epochs: int
) -> list[list[Example]]:
    """An epoch has one version of each real run. The drills thin out, and the last has none."""
    batches = []
    for epoch in range(epochs):
        versions = [each[int(torch.randint(len(each), ()))] for each in real]
        count = round(DRILLS * len(real) * (1 - (epoch + 1) / epochs) ** 2)
        batches += _batches([*versions, *(drills[n] for n in torch.randperm(len(drills))[:count])])
    return batches


def fit(
    network: Network, batches: Sequence[Sequence[Example]], progress: Callable[[int, int], None]
) -> Network:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    for step, batch in enumerate(batches):
        progress(step, len(batches))
        rate = min((step + 1) / 50, 1 - step / len(batches))
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * rate
        optimiser.zero_grad()
        loss(network, batch).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
    return network.eval()


def loss(network: Network, batch: Sequence[Example]) -> Tensor:
    runs = zip(*([array[None] for array in each.run] for each in batch), strict=True)
    steps = zip(*((*each.steps, *each.answers) for each in batch), strict=True)
    words, *inputs, weights, made = (torch.from_numpy(joined(part)) for part in (*runs, *steps))
    if network.training:
        forgotten = (torch.rand(words.shape) < WORD_DROPOUT) & (words != PADDING)
        words = words.masked_fill(forgotten, UNKNOWN)
    owners = torch.repeat_interleave(torch.tensor([len(each.answers.made) for each in batch]))
    moves, stop = network(words, *inputs, owners)
    scores = torch.cat([(moves + weights[..., None]).flatten(1), stop[:, None]], dim=1)
    chances = scores.log_softmax(dim=1)
    made = made.flatten(1)
    made = torch.cat([made, 2 * (made.amax(dim=1, keepdim=True) == 0)], dim=1)
    very_next = chances.gather(1, made.argmax(dim=1, keepdim=True))
    any_of_them = chances.masked_fill(made == 0, NEVER).logsumexp(dim=1)
    return -((1 - ANY_ORDER) * very_next.sum() + ANY_ORDER * any_of_them.sum()) / (4 * BATCH)
