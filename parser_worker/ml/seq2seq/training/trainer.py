"""Training the four Architect models of Narayan-Chen et al. 2019, section 8."""

import random
from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path

import torch
from torch import nn

from annotator.errors import UserError
from annotator.world.game import Message, Moment, architect_turns
from evaluation.stats.tokens import tokenise
from parser_worker.interfaces import Training, TrainingGame
from parser_worker.ml.seq2seq.beam_search import LONGEST
from parser_worker.ml.seq2seq.inputs import (
    END,
    FORMAT,
    Counters,
    Settings,
    Vocabulary,
    counter_vector,
)
from parser_worker.ml.seq2seq.options import Seq2seqOptions
from parser_worker.ml.seq2seq.training.checkpoint import Run
from parser_worker.ml.seq2seq.training.export import export
from parser_worker.ml.seq2seq.training.network import Example, Network
from parser_worker.ml.seq2seq.training.word_vectors import read_vectors
from parser_worker.ml.training.seeding import reproducible

HELD_OUT = 0.1  # of the targets, whose games decide when to stop
RAREST = 2  # a word that occurs less often is unknown
BATCH = 32
LEARNING_RATE = 0.002
COUNTER_UNITS = {"none": 0, "global": 15, "local": 200, "global-local": 200}
# Examples that are sorted by length together, so that a batch has little padding.
_SORTED = 20 * BATCH


def hold_out(games: Sequence[TrainingGame]) -> tuple[list[TrainingGame], list[TrainingGame]]:
    """Games to learn from and games to stop by. Like the corpus's splits, they share no target."""
    games = [game for game in games if game.target and architect_turns(game.events)]
    targets = sorted({game.target_name for game in games})
    if len(targets) < 2:
        reason = "since some are held out to tell when to stop"
        raise UserError(f"Training needs games of at least two targets, {reason}.")
    held = set(random.Random("held out").sample(targets, max(1, round(HELD_OUT * len(targets)))))
    learnt = [game for game in games if game.target_name not in held]
    return learnt, [game for game in games if game.target_name in held]


def _train(training: Training, counters: Counters) -> bytes:
    options = training.options(Seq2seqOptions)
    learnt, held = hold_out(training.games)
    words = _common_words(learnt)
    vocabulary = Vocabulary(words)
    vectors = read_vectors(Path(options.vectors), vocabulary.tokens) if options.vectors else {}
    training.progress("Reading the games")
    data = _examples(learnt, vocabulary, options.history, counters)
    check = _examples(held, vocabulary, options.history, counters)
    with reproducible(training.seed):
        network = Network(
            tokens=len(vocabulary.tokens),
            embedding=len(next(iter(vectors.values()))) if vectors else options.embedding,
            hidden=options.hidden,
            counters=len(data[0].counters),
            counter_units=COUNTER_UNITS[counters],
            dropout=options.dropout,
        )
        # As in GloVe, for the words that a file lacks.
        nn.init.normal_(network.embedding.weight, std=0.4)
        for index, vector in vectors.items():
            network.embedding.weight.data[index] = torch.tensor(vector)
        run = _fit(network, data, check, options.epochs, training)
    perplexities = tuple(run.perplexities)
    settings = Settings(FORMAT, words, counters, options.history, options.hidden, perplexities)
    return export(run.best, settings)


train_plain = partial(_train, counters="none")
train_global = partial(_train, counters="global")
train_local = partial(_train, counters="local")
train_global_local = partial(_train, counters="global-local")


def _common_words(games: Sequence[TrainingGame]) -> tuple[str, ...]:
    texts = (event.text for game in games for event in game.events if isinstance(event, Message))
    counts = Counter(token for text in texts for token in tokenise(text))
    words = tuple(sorted(word for word, count in counts.items() if count >= RAREST))
    if not words:
        raise UserError("There is too little to learn from: no word occurs twice in the games.")
    return words


def _examples(
    games: Sequence[TrainingGame], vocabulary: Vocabulary, history: int, counters: Counters
) -> list[Example]:
    examples = []
    for game in games:
        for index, event in enumerate(game.events):
            if isinstance(event, Message) and event.part == "architect":
                moment = Moment.before(index, game.events, game.target, game.backdrop)
                examples.append(
                    Example(
                        torch.tensor(vocabulary.history(moment.events, history)),
                        torch.from_numpy(counter_vector(moment, counters)),
                        torch.tensor([*vocabulary.ids(event.text), END][:LONGEST]),
                    )
                )
    return examples


def _batches(examples: Sequence[Example]) -> list[list[Example]]:
    batches = []
    for start in range(0, len(examples), _SORTED):
        part = sorted(examples[start : start + _SORTED], key=lambda example: len(example.utterance))
        batches += [part[first : first + BATCH] for first in range(0, len(part), BATCH)]
    return batches


def has_risen_twice(perplexities: Sequence[float]) -> bool:
    return len(perplexities) > 2 and perplexities[-3] < perplexities[-2] < perplexities[-1]


def _fit(
    network: Network, data: list[Example], check: list[Example], epochs: int, training: Training
) -> Run:
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
    run = Run(network, deepcopy(network), optimiser)
    run.resume(training.checkpoints)
    tokens_a_batch = BATCH * sum(len(example.utterance) for example in data) / len(data)
    while len(run.perplexities) < epochs and not has_risen_twice(run.perplexities):
        epoch = len(run.perplexities) + 1
        # So that a resumed run draws what an unbroken one would.
        rng = random.Random(f"{training.seed} {epoch}")
        torch.manual_seed(rng.getrandbits(63))
        batches = _batches(rng.sample(data, len(data)))
        rng.shuffle(batches)
        so_far = f", best perplexity {min(run.perplexities):.1f}" if run.perplexities else ""
        network.train()
        for done, batch in enumerate(batches):
            training.progress(f"Epoch {epoch} of at most {epochs}{so_far}", done, len(batches))
            run.optimiser.zero_grad()
            (network(batch).sum() / tokens_a_batch).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            run.optimiser.step()
        with torch.no_grad():
            losses = torch.cat([network.eval()(batch) for batch in _batches(check)])
            perplexity = losses.mean().exp().item()
        run.end_epoch(perplexity, training.checkpoints)
    return run
