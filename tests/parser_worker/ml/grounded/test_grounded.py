"""What `grounded` says with its shipped weights, and everything that it could say with any others."""

from itertools import islice, product

import pytest

from annotator.errors import UserError
from annotator.world.game import ARCHITECT, BUILDER, START_POSE, Message, Moment, Pick, Place, Pose, moments
from benchmarks.truth.audit import audit
from benchmarks.truth.games import play_with_slips, scene_of
from parser_worker.ml.grounded import generator
from parser_worker.ml.grounded.chat import label_acts, open_question
from parser_worker.ml.grounded.frames import Part, joined
from parser_worker.ml.grounded.generator import Grounded
from parser_worker.ml.grounded.replies import frames
from parser_worker.ml.grounded.shapes import name_shapes
from parser_worker.ml.grounded.situation import Situation
from parser_worker.registry import REGISTRY
from tests.corpora import mdc_games

NORTHWARDS = Pose(0.5, 1, 8.5, 180, 20)
BASE = {(0, 1, 0): "red", (1, 1, 0): "blue"}
TARGET = BASE | {(0, 2, 0): "green", (0, 3, 0): "green", (0, 4, 0): "yellow"}
RIGHT, WRONG = Place("green", (0, 2, 0)), Place("purple", (0, 2, 0))
YES = ("yes", "yeah", "yep", "yup")


@pytest.fixture(scope="module")
def grounded():
    return REGISTRY["grounded"].load()


def after(*events, target=TARGET, said="stack something on the red"):
    """The base is built and the Architect has spoken. A string is a message from the Builder."""
    built = [Place(colour, cell) for cell, colour in BASE.items()]
    since = [Message(BUILDER, event) if isinstance(event, str) else event for event in events]
    return Moment([*built, Message(ARCHITECT, said), *since], target, NORTHWARDS)


def all_replies(moment):
    possible = frames(Situation(moment))
    return {joined(*parts) for frame in possible for parts in product(*frame.slots)}


@pytest.mark.parametrize("question", ["like this?", "Like that", "ok so here??", "does this look right?"])
def test_it_answers_from_the_world(grounded, question):
    assert grounded.generate(after(RIGHT, question)).startswith(YES)
    refusal = grounded.generate(after(WRONG, question))
    assert refusal.startswith("no")
    assert audit(refusal, scene_of(after(WRONG))).moves[0] == (False, "purple", WRONG.cell)


def test_it_notices_a_mistake_unasked():
    for moment in (after(WRONG), after(Pick("blue", (1, 1, 0)))):
        audits = [audit(text, scene_of(moment)) for text in all_replies(moment)]
        assert audits
        assert all(result.true and result.objects for result in audits)


def test_it_does_not_build_on_a_block_of_the_wrong_colour():
    target = {(0, 2, 0): "purple", (0, 3, 0): "purple"}
    events = [Message(ARCHITECT, "a red support, then purple"), Place("red", (0, 1, 0)), Place("green", (0, 2, 0))]
    assert "the green block should be purple" in all_replies(Moment(events, target, NORTHWARDS))


def test_a_new_block_does_not_become_right_by_making_an_older_one_wrong():
    events = [Place("red", (0, 1, 0)), Message(ARCHITECT, "go on"), Place("blue", (2, 1, 0)), Message(BUILDER, "here?")]
    replies = all_replies(Moment(events, TARGET, NORTHWARDS))
    assert "no, move the blue block one to the left" in replies
    assert all(text.startswith("no") for text in replies)


def test_a_yes_does_not_pass_over_an_older_mistake():
    moment = after(Place("orange", (4, 1, 4)), Message(ARCHITECT, "go on"), RIGHT, "like this?")
    assert all(text.startswith(YES) and ", but " in text and "orange" in text for text in all_replies(moment))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("what colour?", "the next block is green. "),
        ("purple?", "no, the next block is green. "),
        ("also green?", tuple(f"{word}, " for word in YES)),
    ],
)
def test_it_names_the_colour(question, answer):
    moment = after(question)
    for text in all_replies(moment):
        assert text.startswith(answer)
        assert audit(text, scene_of(moment)).moves[0].colour == "green"


def test_it_says_done_only_when_done(grounded):
    rest = [Place(colour, cell) for cell, colour in TARGET.items() if cell not in BASE]
    assert grounded.generate(after(*rest, "is that it?")).startswith(YES)
    assert grounded.generate(after(*rest[:-1], "is that it?")).startswith("not yet")


@pytest.mark.parametrize("events", [[RIGHT, "like this or taller?"], [RIGHT, "is it a giraffe?"], ["over here?"]])
def test_it_gives_no_verdict_on_a_question_that_it_cannot_settle(events):
    moment = after(*events)
    assert {audit(text, scene_of(moment)).answer for text in all_replies(moment)} == {None}


def test_it_does_not_keep_the_builder_waiting():
    moment = after(Message(ARCHITECT, "it is tall"), said="perfect")
    assert all(audit(text, scene_of(moment)).instruction for text in all_replies(moment))


def test_that_is_said_only_of_a_single_new_block():
    assert "now put another green block on top of that" in all_replies(after(RIGHT))
    wide = TARGET | {(1, 2, 0): "green"}
    assert not any("that" in text.split() for text in all_replies(after(Place("green", (1, 2, 0)), RIGHT, target=wide)))


@pytest.mark.parametrize("text", ["", "?", "\ud800 <b>é</b> 🙂?", "so " * 5000 + "?"])
def test_odd_chat_changes_nothing_that_is_true(grounded, text):
    moment = after(RIGHT, text, said=text)
    assert audit(grounded.generate(moment), scene_of(moment)).true


def test_one_moment_gives_one_utterance(grounded):
    some = [after(RIGHT), after(WRONG), after("hello"), Moment([], TARGET, START_POSE)]
    fresh = Grounded(REGISTRY["grounded"].shipped.read_bytes())
    assert [grounded.generate(moment) for moment in some] == [fresh.generate(moment) for moment in some[::-1]][::-1]


def test_whatever_the_network_prefers_is_true_in_real_games():
    checked = 0
    for _, events, target in islice(mdc_games("train"), 0, None, 70):
        for moment in moments(events, target):
            scene = scene_of(moment)
            for frame in frames(Situation(moment)):
                for number, body in enumerate(frame.bodies[::11]):
                    text = joined(*(slot[number % len(slot)] for slot in frame.slots[:2]), body)
                    assert audit(text, scene).true, text
                    checked += 1
    assert checked > 500


def test_it_leads_a_builder_who_slips_to_the_end(grounded):
    audits = []
    for name, _, target in islice(mdc_games("train"), 0, None, 70):
        game = list(play_with_slips(grounded, Moment([], target, START_POSE), name))
        assert game[-1][1].distance == 0
        assert all(result.instruction for _, _, result in game[:-1])
        audits += [result for _, _, result in game]
    assert all(result.true for result in audits)
    assert any(result.answer and result.objects for result in audits)


def test_it_refuses_other_weights(monkeypatch):
    for weights in (b"", b"not onnx", REGISTRY["bilstm"].shipped.read_bytes()):
        with pytest.raises(UserError, match="not weights of the grounded generator"):
            Grounded(weights)
    monkeypatch.setattr(generator, "FORMAT", 0)
    with pytest.raises(UserError, match="a newer release"):
        Grounded(REGISTRY["grounded"].shipped.read_bytes())


def test_weights_of_the_first_release_forecast_what_they_did(grounded):
    """The figures are from that release's code. If they move, the inputs of projects' own weights have changed."""
    target = BASE | {(0, 2, 0): "green", (0, 3, 0): "yellow"}
    situation = Situation(after(RIGHT, "like this?", target=target, said="go on"))
    part = Part("put a yellow block on top of that", "instruction", situation.plans[0])
    forecast = grounded.forecast(situation, [part])
    assert forecast.acts == pytest.approx([-0.431, -2.384, 1.309, 0.608, -1.932, -5.786], abs=0.002)
    assert forecast.shared[part] == pytest.approx([1.069, 0.413, 0.214, 0.102, 0.465, 2.565], abs=0.002)


def test_it_was_trained_on_the_train_split_alone():
    names = {"-".join(name.split("-")[part] for part in (2, 0, 1)) for name, _, _ in mdc_games("train")}
    assert set(REGISTRY["grounded"].card["games"]) == names


@pytest.mark.parametrize(
    ("messages", "topic"),
    [
        (["done"], "none"),
        (["like this?", "oops"], "check"),
        (["like this?", "or the other way?"], "unknown"),
        (["um, are we finished"], "finished"),
        (["hey, what are we making this time?"], "goal"),
        (["and then what?"], "next"),
    ],
)
def test_questions(messages, topic):
    assert open_question(messages).topic == topic


@pytest.mark.parametrize(
    ("text", "asked", "acts"),
    [
        ("Great! Next, stack two on it", False, {"confirm", "instruct"}),
        ("nope, shift it north", True, {"answer", "correct", "instruct"}),
        ("it is a tiny giraffe", False, {"describe"}),
        ("howdy", False, {"other"}),
    ],
)
def test_kinds_of_move(text, asked, acts):
    assert label_acts(text, asked=asked, moved=True) == acts


@pytest.mark.parametrize(
    ("drawing", "name"),
    [
        ("x.x x.x x.x", "two columns of three"),
        ("xxx x.x xxx", "a 3x3 ring"),
        ("xxx xxx", "a 2x3 rectangle"),
        ("..x xxx", "an L shape"),
        ("..x .x. x..", "a diagonal line"),
        ("xxx .x.", None),
        ("xx.x ...x", None),
    ],
)
def test_shapes(drawing, name):
    cells = [(x, y, 0) for y, row in enumerate(drawing.split(), 1) for x, mark in enumerate(row) if mark == "x"]
    assert name_shapes(cells) == name
