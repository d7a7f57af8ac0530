"""Training the `grounded` generator.

At each Architect message of the corpus the generator lists what it could truly say. The network
learns which kinds of move the person made, and which runs of words they shared with each of those
parts. It never learns to write.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from annotator.errors import UserError
from annotator.progress import Progress
from annotator.world.game import Message, Moment, architect_turns
from evaluation.stats.overlap import LEXICON_FILES, Keywords
from parser_worker.interfaces import Training, TrainingGame
from parser_worker.ml.grounded.chat import ACTS, label_acts
from parser_worker.ml.grounded.features import (
    ORDERS,
    UNKNOWN,
    Encoder,
    Inputs,
    colourless,
    grams,
    grams_ending,
    tokens,
)
from parser_worker.ml.grounded.frames import Part
from parser_worker.ml.grounded.generator import FORMAT, METADATA_KEY, Metadata
from parser_worker.ml.grounded.options import GroundedOptions
from parser_worker.ml.grounded.replies import frames
from parser_worker.ml.grounded.situation import Situation
from parser_worker.ml.grounded.training.network import Network
from parser_worker.ml.training.seeding import reproducible
from parser_worker.ml.training.tracing import trace

BATCH = 32  # moments
LEARNING_RATE = 0.004
WEIGHT_DECAY = 0.1
LEAST_COUNT = 5  # of a word in the vocabulary
PARTS_A_SIDE = 4  # drawn from each of a frame's slots
WORDING = 4  # the weight of the words in the loss, against the moves


class Example(NamedTuple):
    inputs: Inputs
    acts: NDArray[np.float32]
    # For each word: whether the person said the run of one to four words that ends with it (-1 if
    # there is no such run), whether it is a keyword that they used, and whether it is one that they
    # did not.
    matches: NDArray[np.float32]


def train(training: Training) -> bytes:
    options = training.options(GroundedOptions)
    vocabulary = choose_vocabulary(training.games)
    encoder = Encoder(vocabulary)
    random = Random(training.seed)
    has_lexicons = training.lexicons.keys() >= LEXICON_FILES.keys()
    keywords = Keywords(training.lexicons) if has_lexicons else None
    data: list[Example] = []
    for done, game in enumerate(training.games):
        training.progress("Listing what could be said", done, len(training.games))
        data += examples(game, encoder, keywords, random)
    if not data:
        cause = "no game has both a target and an Architect message"
        raise UserError(f"There is nothing to learn from: {cause}.")
    with reproducible(training.seed):
        network = fit(data, len(vocabulary) + UNKNOWN + 1, options.epochs, training.progress)
    axes = {name: {0: "rows"} for name in ("owners", "windows", "features", "matches")}
    metadata = {METADATA_KEY: Metadata(FORMAT, vocabulary)}
    return trace(network, data[0].inputs._asdict(), ["acts", "matches"], axes, metadata)


def choose_vocabulary(games: Sequence[TrainingGame]) -> tuple[str, ...]:
    texts = (event.text for game in games for event in game.events if isinstance(event, Message))
    counts = Counter(word for text in texts for word in colourless(tokens(text)))
    return tuple(sorted(word for word, count in counts.items() if count >= LEAST_COUNT))


def examples(
    game: TrainingGame, encoder: Encoder, keywords: Keywords | None, random: Random
) -> Iterator[Example]:
    for index in architect_turns(game.events) if game.target else ():
        message = game.events[index]
        assert isinstance(message, Message)
        situation = Situation(Moment.before(index, game.events, game.target, game.backdrop))
        parts = []
        for side in (side for frame in frames(situation) for side in frame.slots):
            worded = [part for part in side if part.text]
            parts += random.sample(worded, min(len(worded), PARTS_A_SIDE))
        asked = situation.question.topic != "none"
        acts = label_acts(message.text, asked=asked, moved=situation.moved)
        labels = np.array([[act in acts for act in ACTS]], dtype=np.float32)
        matches = np.hstack([_runs(parts, message.text), _keywords(parts, message.text, keywords)])
        yield Example(encoder.encode(situation, parts), labels, matches)


def _runs(parts: Sequence[Part], text: str) -> NDArray[np.float32]:
    """A run that a part says twice is shared twice only if the person said it twice, so repeating
    gains nothing."""
    said = Counter(grams(tokens(text)))
    rows = []
    for words in (tokens(part.text) for part in parts):
        used: Counter[tuple[str, ...]] = Counter()
        for end in range(1, len(words) + 1):
            used.update(runs := grams_ending(words, end))
            rows.append([*(used[run] <= said[run] for run in runs), *[-1] * (ORDERS - len(runs))])
    return np.array(rows, dtype=np.float32)


def _keywords(parts: Sequence[Part], text: str, keywords: Keywords | None) -> NDArray[np.float32]:
    """Synonyms count as the same keyword. Without the corpus's lists, no word is a keyword."""
    texts = [tokens(part.text) for part in parts]
    distinct = sorted({word for words in texts for word in words})
    counts = np.zeros((len(distinct), 3))
    if keywords:
        alone = [[word] for word in distinct]
        counts = keywords.counts(alone, [tokens(text)] * len(distinct), "all")
    rows = []
    for words in texts:
        for place, word in enumerate(words):
            used, listed, _ = counts[distinct.index(word)]
            shared = used and word not in words[:place]
            rows.append((shared, listed and not shared))
    return np.array(rows, dtype=np.float32)


def fit(data: Sequence[Example], vocabulary: int, epochs: int, progress: Progress) -> Network:
    network = Network(vocabulary, data[0].inputs.context.shape[1], data[0].inputs.features.shape[1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    orders = (torch.randperm(len(data)) for _ in range(epochs))
    batches = [batch.tolist() for order in orders for batch in order.split(BATCH)]
    for step, batch in enumerate(batches):
        progress("Training", step, len(batches))
        rate = min((step + 1) / 20, 1 - step / len(batches))
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * rate
        optimiser.zero_grad()
        loss(network, [data[index] for index in batch]).backward()
        optimiser.step()
    progress("Training", len(batches), len(batches))
    return network.eval()


def loss(network: Network, batch: Sequence[Example]) -> Tensor:
    inputs = [e.inputs._replace(owners=e.inputs.owners + number) for number, e in enumerate(batch)]
    acts, matches = network(*(_joined(arrays) for arrays in zip(*inputs, strict=True)))
    said = _joined([example.matches for example in batch])
    asked = (said >= 0).float()
    wording = binary_cross_entropy_with_logits(matches, said.clamp(min=0), weight=asked)
    done = _joined([example.acts for example in batch])
    return WORDING * wording + binary_cross_entropy_with_logits(acts, done)


def _joined(arrays: Sequence[NDArray[np.generic]]) -> Tensor:
    return torch.from_numpy(np.concatenate(arrays))
