from collections import Counter

import pytest
from nltk.tokenize import TreebankWordTokenizer

from annotator.world.game import Message, Place, architect_turns
from evaluation.protocol.blinding import scenario_scene, surface_form
from evaluation.protocol.sampling import sample, serving_order, turns_of
from tests.corpora import mdc_games


@pytest.mark.parametrize(
    ("typed", "tokens", "shown"),
    [
        ("Don’t move it, please.", "do n't move it , please .", "don't move it, please"),
        ("A 3x3 square (flat)!", "a 3 x 3 square ( flat ) !", "a 3x3 square (flat)!"),
        ('An "L"  shape?', "an `` l '' shape ?", 'an "l" shape?'),
        ("We're gonna need a U-turn...", "we 're gon na need a u - turn ...", "we're gonna need a u-turn..."),
    ],
)
def test_a_persons_spelling_and_a_models_tokens_are_shown_alike(typed, tokens, shown):
    assert (surface_form(typed), surface_form(tokens)) == (shown, shown)


def test_real_utterances_cannot_be_told_from_their_own_tokens():
    tokenise = TreebankWordTokenizer().tokenize
    texts = [turn.text for name, events, _ in mdc_games("val") for turn in turns_of(name, "", events)]
    same = sum(surface_form(text) == surface_form(" ".join(tokenise(text.lower()))) for text in texts)
    assert same / len(texts) > 0.99


def test_the_window_holds_seven_events_or_reaches_back_to_the_architect():
    moves = [Place("red", (x, 1, 0)) for x in range(-5, 5)]
    say = Message("Architect", "go on")
    events = [say, *moves, say, say, Message("Builder", "a secret"), *moves]
    target = {(0, 1, 0): "red"}
    assert architect_turns(events) == [0, 11, 12]
    assert scenario_scene(events, 11, target, 7).events == events[:11]
    scene = scenario_scene(events, 12, target, 7)
    assert (scene.events, len(scene.start)) == (events[5:12], 4)


def test_the_2019_sample_spreads_over_every_game_and_follows_its_seed():
    turns = [turn for name, events, _ in mdc_games("test") for turn in turns_of(name, name.split("-")[2], events)]
    drawn = sample(turns, 100, 2019)
    assert Counter(Counter(turn.game for turn in drawn).values()) == {3: 28, 2: 8}
    assert drawn == sample(reversed(turns), 100, 2019) != sample(turns, 100, 2020)
    assert len({turn.target for turn in sample(turns, 11, 1)}) == 11
    assert serving_order(drawn, 1) == serving_order(reversed(drawn), 1)
