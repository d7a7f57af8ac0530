"""Training BERTLine, in three stages: attachment, multi-task labelling, and the linear layer."""

import math
import random
from collections.abc import Sequence
from copy import deepcopy

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoModel, AutoTokenizer

from annotator.errors import UserError
from annotator.sdrt.graph import Graph
from parser_worker.interfaces import Training
from parser_worker.ml.bertline.archive import FORMAT, Settings, pack
from parser_worker.ml.bertline.network import Network, PairEncoder, with_features
from parser_worker.ml.bertline.options import BertlineOptions
from parser_worker.ml.bertline.pairs import MOVES, PairWriter
from parser_worker.ml.bertline.training.examples import Example, Examples, gather_examples
from parser_worker.ml.bertline.training.loop import fine_tune

UNLINKED = 3  # for each linked pair, at most
UNLINKED_WHEN_LABELLING = 0.5
SPECIAL_TOKENS = 4  # the most that an encoder puts around a pair
LINEAR_DECAY = 1e-4


def untrained(
    graphs: Sequence[Graph], options: BertlineOptions
) -> tuple[Settings, str, Network, Examples]:
    """The pretrained encoder with a token for each move and random heads, and what it is to learn
    from."""
    try:
        loaded = AutoTokenizer.from_pretrained(options.encoder, trust_remote_code=False)
        tokenizer = loaded.backend_tokenizer.to_str()
        # On a CPU and at these lengths, the gradient of fused attention takes as long as all the
        # rest.
        encoder = AutoModel.from_pretrained(
            options.encoder,
            use_safetensors=True,
            trust_remote_code=False,
            attn_implementation="eager",
        ).float()
    except (OSError, ValueError, AttributeError) as error:
        raise UserError(
            f"The encoder {options.encoder!r} cannot be loaded. Give a Hugging Face name or a "
            "folder, with safetensors weights and a fast tokenizer. "
            f"({str(error).strip().splitlines()[0]})"
        ) from error
    config = encoder.config
    has_decoder = getattr(config, "is_encoder_decoder", False)
    if has_decoder or type(config) not in MODEL_FOR_MASKED_LM_MAPPING:
        cure = "Choose an encoder like BERT."
        raise UserError(f"{options.encoder} is a {config.model_type} model. {cure}")
    writer = PairWriter(tokenizer, options.unit_tokens)
    examples = gather_examples(graphs, writer)
    relations = tuple(sorted({example.relation or "" for example in examples.linked}))
    attacher = PairEncoder(encoder, len(relations))
    if options.unit_tokens > (most := (attacher.room - SPECIAL_TOKENS) // 2):
        cure = "Lower the setting unit_tokens."
        raise UserError(f"{options.encoder} has room for {most} tokens a unit. {cure}")
    _add_move_tokens(attacher, writer)
    for module in attacher.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = options.dropout
    sampled = examples.sampled(UNLINKED) / len(examples.unlinked) if examples.unlinked else 1
    settings = Settings(FORMAT, options.encoder, relations, options.unit_tokens, math.log(sampled))
    return settings, tokenizer, Network(attacher, deepcopy(attacher)), examples


def _add_move_tokens(model: PairEncoder, writer: PairWriter) -> None:
    """Most moves are seen once or never, so each starts as the mean of the words that spell it."""
    model.encoder.resize_token_embeddings(writer.first_move + len(MOVES), mean_resizing=False)
    vectors = model.encoder.get_input_embeddings().weight.data
    spellings = []
    for verb, colour, cell in MOVES:
        spellings.append((verb, colour, " ".join(map(str, cell)) if cell else "outside"))
    distinct = dict.fromkeys(part for parts in spellings for part in parts)
    rows = {part: row for row, part in enumerate(distinct)}
    means = torch.stack([vectors[writer.words(part)].mean(0) for part in rows])
    spelled = torch.tensor([[rows[part] for part in parts] for parts in spellings])
    vectors[writer.first_move :] = means[spelled].mean(1)


def train(training: Training) -> bytes:
    """Weights for `Bertline`. A training that was interrupted goes on from its last checkpoint."""
    options = training.options(BertlineOptions)
    chance = random.Random(training.seed)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(training.seed)
        training.progress("Loading the encoder")
        graphs = [each.graph for each in training.dialogues]
        settings, tokenizer, network, examples = untrained(graphs, options)
        attacher = network.attacher
        labeller = network.labeller

        def attachment_loss(batch: Sequence[Example]) -> Tensor:
            states = attacher([example.pair for example in batch])
            return _link_loss(attacher.attachment(states), batch)

        def multitask_loss(batch: Sequence[Example]) -> Tensor:
            states = labeller([example.pair for example in batch])
            types = [settings.relations.index(e.relation) if e.relation else -1 for e in batch]
            logits = labeller.relation(states).float()
            labelling = cross_entropy(logits, torch.tensor(types), ignore_index=-1, reduction="sum")
            return labelling / len(batch) + _link_loss(labeller.attachment(states), batch)

        batches = list(examples.batches(UNLINKED, options.epochs, options.batch, chance))
        fine_tune("Attachment", attacher, batches, attachment_loss, training, options)
        labeller.load_state_dict(attacher.state_dict())
        epochs = options.label_epochs
        batches = list(examples.batches(UNLINKED_WHEN_LABELLING, epochs, options.batch, chance))
        fine_tune("Labelling", labeller, batches, multitask_loss, training, options)
        sample = examples.sample(UNLINKED, chance)[: options.linear_pairs]
        _fit_linear(network, sample, training, options)
    return pack(settings, tokenizer, network)


def _link_loss(logits: Tensor, batch: Sequence[Example]) -> Tensor:
    answers = torch.tensor([float(example.relation is not None) for example in batch])
    return binary_cross_entropy_with_logits(logits[:, 0].float(), answers)


def _fit_linear(
    network: Network, examples: Sequence[Example], training: Training, options: BertlineOptions
) -> None:
    """Logistic regression over the frozen encoder's state, the change of speaker and distance."""
    pairs = [example.pair for example in examples]
    states = torch.empty(len(pairs), network.attacher.width)
    done = 0
    with torch.autocast("cpu", torch.bfloat16, enabled=options.bf16):
        for batch, part in network.attacher.read(pairs):
            states[batch] = part
            training.progress("Linear layer", done := done + len(batch), len(pairs))
    inputs = with_features(states, pairs)
    linear = network.linear
    for weights in linear.parameters():
        weights.data.zero_()
    optimiser = torch.optim.LBFGS(linear.parameters(), max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        value = _link_loss(linear(inputs), examples) + LINEAR_DECAY * linear.weight.square().sum()
        value.backward()
        return value

    optimiser.step(loss)
