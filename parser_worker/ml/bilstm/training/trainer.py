"""Training the default discourse parser."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace

from annotator.errors import UserError
from annotator.progress import Progress
from annotator.sdrt.graph import Dialogue
from parser_worker.interfaces import Training
from parser_worker.ml.bilstm.candidates import NEAR
from parser_worker.ml.bilstm.options import BilstmOptions
from parser_worker.ml.bilstm.settings import FORMAT, Settings
from parser_worker.ml.bilstm.training.examples import Example, examples, unit_links
from parser_worker.ml.bilstm.training.export import export, export_reviser
from parser_worker.ml.bilstm.training.fitting import fit
from parser_worker.ml.bilstm.training.network import Network
from parser_worker.ml.bilstm.training.reviser import Draft, fit_reviser, make_draft
from parser_worker.ml.bilstm.words import Vocabulary, choose_vocabulary
from parser_worker.ml.parsing.decoding import Thresholds
from parser_worker.ml.training.seeding import reproducible

FOLDS = 5


def train(training: Training) -> bytes:
    """Weights for `BilstmParser`, which predict the relation types that the dialogues have.

    Each network meets one fold of the dialogues only late. The second pass learns from what it made
    of them before.
    """
    options = training.options(BilstmOptions)
    settings, data = prepare(training.dialogues)
    networks = []
    drafts = []
    for number in range(options.networks):
        tick = _ticker(training.progress, f"Training network {number + 1} of {options.networks}")
        checkpoint = training.checkpoints and training.checkpoints / f"network-{number}.npz"
        with reproducible(training.seed * 1000 + number):
            fold = number % FOLDS
            network, drafted = train_network(settings, data, fold, options.epochs, tick, checkpoint)
        networks.append(network)
        drafts += drafted
    with reproducible(training.seed):
        if drafts:
            tick = _ticker(training.progress, "Training the second pass")
            reviser = export_reviser(*fit_reviser(drafts, options.epochs, tick))
            settings = replace(settings, reviser=reviser)
        return export(networks, settings, data[0].inputs)


def _ticker(progress: Progress, stage: str) -> Callable[[float], None]:
    return lambda share: progress(stage, int(100 * share), 100)


def prepare(dialogues: Sequence[Dialogue]) -> tuple[Settings, list[Example]]:
    # So the order of import does not change the weights.
    ordered = sorted(dialogues, key=lambda dialogue: dialogue.id)
    # A dialogue with no links has not been annotated. It is no evidence that its units are
    # unrelated.
    graphs = [dialogue.graph for dialogue in ordered if unit_links(dialogue.graph)]
    if not graphs:
        cause = "no dialogue has a link between two units"
        raise UserError(f"There is nothing to learn from: {cause}. Import some graphs.")
    relations = tuple(sorted({name for graph in graphs for _, _, name in unit_links(graph)}))
    forms = choose_vocabulary(unit for graph in graphs for unit in graph.units)
    vocabulary = Vocabulary(forms)
    data = [example for graph in graphs for example in examples(graph, vocabulary, relations)]
    if not data:
        cause = f"every link is out of the parser's reach ({NEAR} units ahead)"
        raise UserError(f"There is nothing to learn from: {cause}.")
    return Settings(FORMAT, forms, relations, Thresholds()), data


def train_network(
    settings: Settings,
    data: Sequence[Example],
    fold: int,
    epochs: int,
    tick: Callable[[float], None],
    checkpoint: Path | None = None,
) -> tuple[Network, list[Draft]]:
    """A network, and its drafts of the fold's dialogues.

    If the checkpoint exists, they are read from it.
    """
    network = Network(
        vocabulary=len(Vocabulary(settings.vocabulary)),
        unit_features=data[0].inputs.unit_features.shape[1],
        pair_features=data[0].inputs.pair_features.shape[1],
        relations=len(settings.relations),
    )
    held = range(fold, len(data), FOLDS) if len(data) >= FOLDS else range(0)
    if checkpoint and checkpoint.exists():
        with np.load(checkpoint) as saved:
            state = {name: torch.from_numpy(saved[name]) for name in network.state_dict()}
            network.load_state_dict(state)
            unseen = [saved[f"arr_{n}"] for n in range(len(held))]
    else:
        network, unseen = fit(network, data, held, epochs, tick)
        if checkpoint:
            partial = checkpoint.with_suffix(".part.npz")
            arrays = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
            np.savez(partial, *unseen, **arrays)
            partial.replace(checkpoint)
    drafts = [make_draft(data[index], guess) for index, guess in zip(held, unseen, strict=True)]
    return network.requires_grad_(False).eval(), drafts
