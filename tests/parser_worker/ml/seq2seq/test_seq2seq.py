import numpy as np
import pytest

from annotator.demo_games import demo_games
from annotator.errors import UserError
from annotator.world.game import ARCHITECT, BUILDER, START_POSE, Message, Moment, Place, moments
from parser_worker.ml.seq2seq.beam_search import LONGEST, beam_search
from parser_worker.ml.seq2seq.generator import Seq2seq
from parser_worker.ml.seq2seq.inputs import Vocabulary, counter_vector
from parser_worker.registry import REGISTRY
from tests.corpora import mdc_games

MODELS = {"seq2seq": "none", **{f"seq2seq-{which}": which for which in ("global", "local", "global-local")}}


def search(table, **options):
    """`table` gives the probabilities of what follows each text. A state spells the text so far; `.` ends one."""
    letters = ".^abcd"

    def step(previous, state):
        state = np.column_stack([state, previous]).astype(np.float32)
        texts = ["".join(letters[int(token)] for token in row[1:]) for row in state]
        rows = [[table.get(text, table.get("else", {".": 1})).get(letter, 0) for letter in letters] for text in texts]
        with np.errstate(divide="ignore"):
            return np.log(np.array(rows, dtype=np.float32)), state

    return "".join(letters[token] for token in beam_search(step, np.zeros((1, 0)), 1, 0, **options))


def test_a_beam_finds_what_a_greedy_search_misses():
    table = {"": {"a": 0.6, "b": 0.4}, "a": {"a": 0.3, "b": 0.3, "c": 0.4}, "b": {"d": 1}}
    assert (search(table, beam=1), search(table)) == ("ac", "bd")


def test_scores_are_divided_by_length():
    assert search({"": {"a": 0.6, "b": 0.4}, "b": {"b": 1}, "bb": {"b": 1}}) == "bbb"


def test_the_sibling_penalty_keeps_another_parents_child_in_the_beam():
    table = {"": {"a": 0.75, "b": 0.25}, "a": {"a": 0.55, "b": 0.45}, "b": {"c": 1}}
    table |= {"aa": {".": 0.1}, "ab": {".": 0.1}}
    assert (search(table, beam=2, penalty=0), search(table, beam=2)) == ("aa", "bc")


def test_an_utterance_is_never_empty_or_endless():
    assert search({"": {".": 0.9, "a": 0.1}}) == "a"
    assert search({"else": {"a": 1}}) == "a" * LONGEST


def test_the_history_is_the_last_tokens_between_speaker_markers():
    vocabulary = Vocabulary(["red", "ok"])
    events = [Message(ARCHITECT, "Red wheel"), Place("red", (0, 1, 0)), Message(BUILDER, "ok")]
    whole, last = ([vocabulary.tokens[n] for n in vocabulary.history(events, most)] for most in (0, 4))
    assert whole == ["<A>", "red", "<unknown>", "</A>", "<B>", "ok", "</B>"]
    assert last == whole[-4:]


def test_each_model_reads_its_own_counters():
    moment = Moment([Place("red", (0, 1, 0))], {(0, 1, 0): "red", (0, 2, 0): "blue", (0, 3, 0): "blue"}, START_POSE)
    none, overall, local, both = (np.expm1(counter_vector(moment, which)) for which in MODELS.values())
    assert (len(none), len(overall), len(local)) == (0, 18, 27 * 18)
    assert (overall.sum(), local.sum()) == pytest.approx((2 + 1, 1 + 1))  # to place, and to place next
    assert both.tolist() == [*overall, *local]


@pytest.mark.parametrize("name", MODELS)
def test_the_shipped_models_speak_and_saw_only_the_train_split(name):
    model, game = REGISTRY[name].load(), demo_games()[0]
    said = [
        model.generate(moment) for moment in [Moment([], game.target, START_POSE), *moments(game.events, game.target)]
    ]
    assert model.settings.counters == MODELS[name]
    assert len(set(said)) > 2
    assert all(text and set(text.split()) <= set(model.settings.words) for text in said)
    train = {"{2}-{0}-{1}".format(*game.split("-")) for game, _, _ in mdc_games("train")}
    assert set(REGISTRY[name].card["games"]) == train


def test_other_weights_are_refused():
    for weights in (b"nonsense", REGISTRY["bilstm"].shipped.read_bytes()):
        with pytest.raises(UserError, match="not weights of a seq2seq generator"):
            Seq2seq(weights)
