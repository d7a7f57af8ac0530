"""Logs, targets and transcripts: each quirk on a small file, and counted on the real corpus."""

from collections import Counter

import pytest

from annotator.errors import InputError
from annotator.formats.files import walk
from annotator.formats.mdc_log import read_log
from annotator.formats.target import read_target
from annotator.formats.transcript import read_transcripts
from annotator.world.alignment import align
from annotator.world.arena import MDC_ARENA
from annotator.world.game import Message, Pick, Place, replay
from tests.corpora import corpus_path, mdc, mdc_games
from tests.corpus_files import GAME, MDC, POSITION, TRANSCRIPT, log, state

RED, BLUE = ("red", 0, 1, 0), ("blue", 1, 1, 0)


def events(*states):
    return read_log(log(*({**each, "BuilderPosition": None} for each in states)), "log")


def test_a_null_position_is_an_unknown_pose():
    first, second = read_log(log(state([], [RED], position=None), state([], [RED, BLUE])), "log")
    assert (first.pose, second.pose.x) == (None, 0.5)


def test_one_state_gives_picks_then_places_then_messages():
    chat = ["<Architect> swap them", "<Builder> done"]
    assert events(state([], [RED]), state(chat, [("green", 0, 1, 0), BLUE]))[1:] == [
        Pick("red", (0, 1, 0)),
        Place("green", (0, 1, 0)),
        Place("blue", (1, 1, 0)),
        Message("Architect", "swap them"),
        Message("Builder", "done"),
    ]


def test_a_state_in_which_nothing_changes_gives_no_event():
    assert events(state([], [RED, BLUE]), state([], [BLUE, RED])) == events(state([], [RED, BLUE]))


def test_a_block_outside_the_region_is_kept():
    assert events(state([], [("red", 6, 10, -7)])) == [Place("red", (6, 10, -7))]


@pytest.mark.parametrize(("written", "yaw"), [(450, 90), (-990, 90), (200, -160)])
def test_yaw_is_brought_within_one_turn(written, yaw):
    assert read_log(log(state([], [RED], {**POSITION, "Yaw": written})), "log")[0].pose.yaw == yaw


def test_signs_in_the_chat_stay_text():
    assert events(state(["<Builder> <b> & 2>1"])) == [Message("Builder", "<b> & 2>1")]


def test_targets_are_shifted_and_spell_colours_two_ways():
    assert read_target(MDC["data/gold-configurations/C7.xml"], "t") == {(0, 1, 0): "red", (1, 1, 0): "red"}


def test_a_transcript_holds_several_games():
    more = b"\nmy-game\n[Builder picks up an orange block at X:-1 Y:2 Z:3]\n"
    (name, first), second = read_transcripts(TRANSCRIPT + more, "t", "unused")
    assert (name, first[1:3]) == (GAME, [Message("Architect", "two reds, side by side"), Place("red", (0, 1, 0))])
    assert second == ("my-game", [Pick("orange", (-1, 2, 3))])
    assert read_transcripts(b"<Ann> hi\n", "t", "chat") == [("chat", [Message("Ann", "hi")])]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"[Builder puts down a pink block at X:0 Y:1 Z:0]", r"t, line 7: 'pink' is not one of the MDC's colours"),
        (b"wrapped", "t, line 7: 'wrapped' is not a game's name"),
        (b"game-2", "t, game game-2: it holds no messages"),
    ],
)
def test_a_bad_transcript_line_is_named(line, message):
    with pytest.raises(InputError, match=message):
        read_transcripts(TRANSCRIPT + line, "t", "t")


def test_the_real_logs_keep_their_quirks():
    """The corpus's notes count over 547 games, of which 446 are here, so these figures are lower."""
    found = Counter()
    for _, game, target in mdc_games():
        outside = sum(isinstance(event, Place) and not MDC_ARENA.holds(event.cell) for event in game)
        found["places outside"] += outside
        found["games with them"] += outside > 0
        found["unfinished"] += align(replay(game), target).distance > 0
        found["no pose"] += sum(event.pose is None for event in game)
        found["signs"] += sum(isinstance(event, Message) and bool(set("<>&") & set(event.text)) for event in game)
        assert all(abs(event.pose.yaw) <= 180 for event in game if event.pose)
    assert found == {"places outside": 55, "games with them": 18, "unfinished": 21, "no pose": 851, "signs": 4}


def test_the_real_transcripts_have_the_chat_of_the_logs_but_lack_moves_so_the_logs_outrank_them():
    def said(game):
        return [(event.speaker, event.text) for event in game if isinstance(event, Message)]

    games = {}
    for file in walk(corpus_path("mdc.tar.gz")):
        if file.path.name == "dialogue-with-actions.txt":
            games.update(read_transcripts(file.read(), str(file.path), ""))
    logs = mdc().logs
    assert {name: said(game) for name, game in games.items()} == {name: said(game) for name, game in logs.items()}
    assert sum(replay(games[name]) != replay(logs[name]) for name in logs) == 68
    assert mdc().transcripts == {}
