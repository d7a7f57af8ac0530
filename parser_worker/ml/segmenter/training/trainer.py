"""Training the segmenter."""

from collections.abc import Sequence

import torch
from msgspec.structs import replace
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.optim.swa_utils import AveragedModel

from annotator.errors import UserError
from annotator.progress import Progress
from annotator.sdrt.graph import Graph
from annotator.sdrt.segmentation import game_from_units
from annotator.world.game import Event, Message
from parser_worker.interfaces import Training
from parser_worker.ml.segmenter.options import SegmenterOptions
from parser_worker.ml.segmenter.segmenter import FORMAT, METADATA_KEY, Settings
from parser_worker.ml.segmenter.tokens import Encoder, Inputs, choose_forms, tokenise
from parser_worker.ml.segmenter.training.examples import NOT_ASKED, Example, readings
from parser_worker.ml.segmenter.training.network import Network
from parser_worker.ml.training.seeding import reproducible
from parser_worker.ml.training.tracing import trace

LEARNING_RATE = 0.003
RELATION_LOSS = 0.2  # its weight beside the loss on boundaries
AVERAGED = 0.4  # the last share of the steps, whose weights are averaged


def _nameless(events: Sequence[Event]) -> list[Event]:
    return [replace(e, speaker="", role=None) if isinstance(e, Message) else e for e in events]


def _is_only_its_graph(events: Sequence[Event], graph: Graph) -> bool:
    """Such a game has one message a unit, and would teach never to split."""
    return _nameless(events) == _nameless(game_from_units(graph)[0])


def train(training: Training) -> bytes:
    """Weights for `Segmenter`."""
    options = training.options(SegmenterOptions)
    games = [
        (game.events, game.graph)
        for game in training.games
        if game.graph and game.events and not _is_only_its_graph(game.events, game.graph)
    ]
    if not games:
        raise UserError(
            "There is nothing to learn from: the segmenter needs the messages that the units were "
            "cut from, and these graphs split none. If the games came only from their graphs, "
            "import their logs or transcripts as well."
        )
    tokens = (token for events, _ in games for token in tokenise(events))
    settings = Settings(FORMAT, choose_forms(tokens))
    relations = sorted({link.type for _, graph in games for link in graph.links})
    encode = Encoder(settings.forms)
    data = [each for events, graph in games if (each := readings(events, graph, encode, relations))]
    with reproducible(training.seed):
        untrained = Network(len(settings.forms), max(len(relations), 1))
        network = fit(untrained, data, options.epochs, training.progress)
        return export(network, settings, data[0][0].inputs)


def fit(
    network: Network, data: Sequence[Sequence[Example]], epochs: int, progress: Progress
) -> nn.Module:
    """Each step takes one game, in one of its readings."""
    average = AveragedModel(network)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    order = [index for _ in range(epochs) for index in torch.randperm(len(data)).tolist()]
    for step, index in enumerate(order):
        progress("Training", step, len(order))
        done = (step + 1) / len(order)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(done / 0.03, 1 - 0.7 * done)
        optimiser.zero_grad()
        _loss(network, data[index][int(torch.randint(len(data[index]), ()))]).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        if done > 1 - AVERAGED:
            average.update_parameters(network)
    progress("Training", len(order), len(order))
    return average.module.eval()


def _loss(network: Network, example: Example) -> Tensor:
    """Summed and then scaled, so that a token counts the same in a long game as in a short one."""
    forms, features = map(torch.from_numpy, example.inputs)
    starts = torch.from_numpy(example.starts)
    relations = torch.from_numpy(example.relations)
    states = network.read(forms, features)
    asked = starts != NOT_ASKED
    logits = network.starts(states, features)[asked]
    boundaries = binary_cross_entropy_with_logits(logits, starts[asked].float(), reduction="sum")
    typed = network.relation(states)
    types = cross_entropy(typed, relations, ignore_index=NOT_ASKED, reduction="sum")
    return (boundaries + RELATION_LOSS * types) / 100


def export(network: nn.Module, settings: Settings, sample: Inputs) -> bytes:
    axes = {name: {0: "tokens"} for name in (*Inputs._fields, "starts")}
    return trace(network, sample._asdict(), ["starts"], axes, {METADATA_KEY: settings})
