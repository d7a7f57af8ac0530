"""The one list of models. Adding one means one folder in `ml`, and one entry here."""

from dataclasses import replace

from annotator.predictors import MODELS, Parser, Segmenter
from annotator.world.needs import MDC_NEEDS, Needs
from evaluation.protocol.chat import CHAT_MODELS
from parser_worker.ml.bertline.options import BertlineOptions
from parser_worker.ml.bilstm.options import BilstmOptions
from parser_worker.ml.builder.options import BuilderOptions
from parser_worker.ml.chat.entry import ChatModel
from parser_worker.ml.entry import Model
from parser_worker.ml.grounded.options import GroundedOptions
from parser_worker.ml.plugins import with_plugins
from parser_worker.ml.segmenter.options import SegmenterOptions
from parser_worker.ml.seq2seq.options import Seq2seqOptions
from parser_worker.ml.tagger.options import TaggerOptions

DEFAULT_PARSER = "bilstm"
SEGMENTER = "segmenter"
TAGGER = "tagger"


def _seq2seq(name: str, function: str, *, target: bool = True) -> Model:
    """Even the one that reads no target speaks of the MDC's blocks."""
    trainer = f"ml.seq2seq.training.trainer:{function}"
    factory = "ml.seq2seq.generator:Seq2seq"
    knows = replace(MDC_NEEDS, target=target)
    return Model(name, "generator", factory, trainer, Seq2seqOptions, knows=knows)


REGISTRY = with_plugins(
    Model(
        "grounded",
        "generator",
        "ml.grounded.generator:Grounded",
        "ml.grounded.training.trainer:train",
        GroundedOptions,
    ),
    Model("planner", "generator", "ml.planner.generator:Planner"),
    _seq2seq("seq2seq", "train_plain", target=False),
    _seq2seq("seq2seq-global", "train_global"),
    _seq2seq("seq2seq-local", "train_local"),
    _seq2seq("seq2seq-global-local", "train_global_local"),
    ChatModel(
        CHAT_MODELS["architect"],
        "generator",
        "ml.chat.architect:ChatArchitect",
        summary="Asks an OpenAI-compatible chat endpoint, "
        "with a prompt that you edit in each study.",
        knows=Needs(),
    ),
    Model(
        "builder",
        "builder",
        "ml.builder.builder:NetworkBuilder",
        "ml.builder.training.trainer:train",
        BuilderOptions,
        knows=Needs(world=True, languages=("en",)),
    ),
    Model("literal", "builder", "ml.literal.builder:Literal"),
    ChatModel(
        CHAT_MODELS["builder"],
        "builder",
        "ml.chat.builder:ChatBuilder",
        summary="Asks an OpenAI-compatible chat endpoint for moves or a question, "
        "with a prompt that you edit in each study. It never sees the target.",
        knows=Needs(),
    ),
    Model(
        DEFAULT_PARSER,
        "parser",
        "ml.bilstm.parser:BilstmParser",
        "ml.bilstm.training.trainer:train",
        BilstmOptions,
        suggests_again=True,
    ),
    Model(
        "bertline",
        "parser",
        "ml.bertline.parser:Bertline",
        "ml.bertline.training.trainer:train",
        BertlineOptions,
        extension="zip",
        packages=("torch", "transformers"),
    ),
    Model(
        SEGMENTER,
        "segmenter",
        "ml.segmenter.segmenter:Segmenter",
        "ml.segmenter.training.trainer:train",
        SegmenterOptions,
    ),
    Model(
        TAGGER,
        "tagger",
        "ml.tagger.tagger:Tagger",
        "ml.tagger.training.trainer:train",
        TaggerOptions,
    ),
)


def load_parser(name: str, weights: bytes | None = None) -> Parser:
    parser: Parser = REGISTRY[MODELS.find(name, "parser").name].load(weights)
    return parser


def load_segmenter(weights: bytes | None = None) -> Segmenter:
    segmenter: Segmenter = REGISTRY[SEGMENTER].load(weights)
    return segmenter
