"""Training the default discourse parser."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy

import torch
from msgspec import Struct
from torch import Tensor, nn

from annotator.errors import UserError
from annotator.progress import Progress
from annotator.sdrt.graph import Dialogue
from parser_worker.interfaces import Training
from parser_worker.parsers.bilstm_settings import FORMAT, Settings
from parser_worker.parsers.candidates import NEAR
from parser_worker.parsers.decoding import Thresholds
from parser_worker.parsers.words import Vocabulary, choose_vocabulary
from parser_worker.training.bilstm_examples import Example, examples, unit_links
from parser_worker.training.bilstm_export import export
from parser_worker.training.bilstm_network import Network

LEARNING_RATE = 0.002
WEIGHT_DECAY = 0.05
CONSISTENCY = 1.0  # the weight of disagreement in the loss
WARM_UP = 0.03  # of the steps
AVERAGED = 0.12  # the share of the steps that the moving average of the weights remembers


class Options(Struct, frozen=True):
    epochs: int = 14


def train(training: Training) -> bytes:
    """Weights for `BilstmParser`, which predict the relation types that the dialogues have."""
    options = training.options(Options)
    if options.epochs < 1:
        raise UserError("Training needs at least one epoch.")
    settings, data = prepare(training.dialogues)
    with reproducible(training.seed):
        return export(fit(settings, data, options.epochs, training.progress), settings, data[0].inputs)


def prepare(dialogues: Sequence[Dialogue]) -> tuple[Settings, list[Example]]:
    ordered = sorted(dialogues, key=lambda dialogue: dialogue.id)  # so the order of import does not change the weights
    # A dialogue with no links has not been annotated. It is no evidence that its units are unrelated.
    graphs = [dialogue.graph for dialogue in ordered if unit_links(dialogue.graph)]
    if not graphs:
        raise UserError("There is nothing to learn from: no dialogue has a link between two units. Import some graphs.")
    relations = tuple(sorted({name for graph in graphs for _, _, name in unit_links(graph)}))
    forms = choose_vocabulary(unit for graph in graphs for unit in graph.units)
    vocabulary = Vocabulary(forms)
    data = [example for graph in graphs for example in examples(graph, vocabulary, relations)]
    if not data:
        raise UserError(
            f"There is nothing to learn from: every link is out of the parser's reach ({NEAR} units ahead)."
        )
    return Settings(FORMAT, forms, relations, Thresholds()), data


def fit(settings: Settings, data: Sequence[Example], epochs: int, progress: Progress) -> Network:
    """The moving average of the weights, which depends less on the last few dialogues than the final ones do."""
    network = Network(
        vocabulary=len(Vocabulary(settings.vocabulary)),
        unit_features=data[0].inputs.unit_features.shape[1],
        pair_features=data[0].inputs.pair_features.shape[1],
        relations=len(settings.relations),
    )
    average = deepcopy(network).requires_grad_(False)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    order = [index for _ in range(epochs) for index in torch.randperm(len(data)).tolist()]
    total = len(order)
    units = sum(len(example.inputs.places) for example in data) / len(data)
    for step, index in enumerate(order):
        progress("Training", step, total)
        # The rate ends at a fifth of its peak, not at zero, so that there is still something to average.
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min((step + 1) / (WARM_UP * total), 1 - 0.8 * step / total)
        optimiser.zero_grad()
        (_loss(network, data[index]) / units).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.5)
        optimiser.step()
        share = min(1, max(1 / (step + 1), 1 / (AVERAGED * total)))
        for mean, weights in zip(average.parameters(), network.parameters(), strict=True):
            mean.lerp_(weights.detach(), share)
    progress("Training", total, total)
    return average.eval()


def _loss(network: Network, example: Example) -> Tensor:
    """Cross-entropy, summed so that a link counts the same in a long dialogue as in a short one.

    The dialogue is read twice, with different dropout, and disagreement between the readings is penalised too
    (R-Drop). On a corpus this small, that makes the network less overconfident.
    """
    inputs = [torch.from_numpy(array) for array in example.inputs]
    first, second = (network(*inputs).log_softmax(1) for _ in range(2))
    error = -(torch.from_numpy(example.answers) * (first + second)).sum() / 2
    disagreement = ((first.exp() - second.exp()) * (first - second)).sum() / 2
    return error + CONSISTENCY * disagreement


@contextmanager
def reproducible(seed: int) -> Iterator[None]:
    """One thread, because sums depend on how they are split. The caller's random state and threads are put back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
