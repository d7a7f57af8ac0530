import json
from functools import cache

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.errors import UserError
from annotator.sdrt.anchoring import anchor, squeeze
from annotator.sdrt.graph import Graph
from annotator.sdrt.segmentation import cut_into_units, game_from_units
from annotator.world.game import Message, Pick, Place
from parser_worker.interfaces import Training, TrainingGame
from parser_worker.ml.segmenter.segmenter import Segmenter
from parser_worker.registry import REGISTRY, load_segmenter
from tests.corpora import msdc

shipped = cache(load_segmenter)
RED, BLUE = Place("red", (0, 1, 0)), Place("blue", (3, 1, 3))
PIECES = [
    "ok, ",
    "now add a red one ",
    "and then stop. ",
    "👩‍👩‍👧 ",
    "e\u0301 ",
    " \u0301",
    "İ",
    "\n",
    "\u00a0",
    "好。",
    "?",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8).map("".join)
EVENTS = st.builds(Message, st.sampled_from(["Architect", "Builder", "ann", ""]), TEXTS) | st.sampled_from([RED, BLUE])


@settings(max_examples=60, deadline=None)
@given(st.lists(EVENTS, max_size=12))
def test_units_hold_all_text_and_moves_unaltered(events):
    units = shipped().segment(events)
    assert [move for unit in units for move in unit.moves] == [i for i, e in enumerate(events) if e in (RED, BLUE)]
    for index, event in enumerate(events):
        if isinstance(event, Message):
            parts = [(unit, span) for unit in units for span in unit.spans if span.event == index]
            assert squeeze("".join(unit.text for unit, _ in parts)) == squeeze(event.text)
            assert all((u.text, u.speaker) == (event.text[s.start : s.end], event.speaker) for u, s in parts)
            assert all(event.text[s.start - 1].isspace() and u.text[0] != "\u0301" for u, s in parts[1:])


def test_a_message_longer_than_a_window_is_split_throughout():
    units = shipped().segment([Message("Architect", "Put a red block on the tower. " * 150)])
    assert [unit.text for unit in units] == ["Put a red block on the tower."] * 150


def test_a_joined_run_stands_at_its_last_move():
    events = [RED, Message("Architect", " go on  please "), BLUE, Message("Builder", " "), RED, Message("x", "no"), RED]
    units = cut_into_units(events, [(1, 8)], {2})
    assert [unit.moves or unit.text for unit in units] == ["go on", "please", (0, 2, 4), "no", (6,)]
    assert [unit.moves for unit in cut_into_units(events, (), ()) if unit.moves] == [(0,), (2, 4), (6,)]


def test_no_cut_turns_speech_into_an_action():
    assert len(cut_into_units([Message("Builder", "I will place red 0 1 0")], [(0, 7)], ())) == 1


@pytest.mark.parametrize(
    ("moves", "run"),
    [(["1rh1p", "1rh2p 1rh3p"], "1rh1p 1rh2p 1rh3p "), (["place red 0 1 0", "pick red 0 1 0"], None), ([], None)],
)
def test_segment_splits_messages_and_squishes_moves_in_their_own_spelling(tmp_path, moves, run):
    edus = [{"speaker": "Zoë", "text": "Great, now build a red tower 🏰 and put a blue block on top"}]
    edus += [{"speaker": "Builder", "text": text} for text in moves]
    (tmp_path / "in.json").write_text(json.dumps([{"id": "g", "edus": edus, "relations": [{"x": 7}]}]))
    call_command("segment", tmp_path / "in.json", "-o", tmp_path / "out.json")
    (written,) = json.loads((tmp_path / "out.json").read_bytes())
    speech = [("Zoë", text) for text in ("Great,", "now build a red tower 🏰", "and put a blue block on top")]
    actions = [("Builder", run or ", ".join(moves))] if moves else []
    assert [(edu["speaker"], edu["text"]) for edu in written["edus"]] == speech + actions
    assert (written["id"], written["relations"]) == ("g", [])


def test_segment_names_what_is_wrong_and_writes_nothing(tmp_path):
    source, out = tmp_path / "in.json", tmp_path / "out.json"
    source.write_text('[{"id": "g", "edus": [{"speaker": "ann"}]}]')
    with pytest.raises(CommandError, match=r"in\.json.*text"):
        call_command("segment", source, "-o", out)
    with pytest.raises(CommandError, match="not weights of the segmenter"):
        call_command("segment", source, "-o", out, "--weights", REGISTRY["bilstm"].shipped)
    assert not out.exists()


def test_the_shipped_weights_are_small_and_never_saw_the_development_set():
    assert REGISTRY["segmenter"].shipped.stat().st_size < 3_000_000
    assert set(REGISTRY["segmenter"].card["games"]) == {d.id for d in msdc("TRAIN_307") + msdc("VAL_100")}


def test_training_learns_where_a_graph_cuts_and_joins():
    pytest.importorskip("torch", reason="Training needs the `train` extra.")
    from parser_worker.ml.segmenter.training.trainer import train

    events = [Message("ann", "red left zig blue up"), RED, Message("Builder", "hm"), BLUE, Message("ann", "no")]
    events.append(Pick("blue", BLUE.cell))
    units = cut_into_units(events, [(0, 9)], {3})
    games = [TrainingGame(str(n), events, anchor(Graph(units), events)) for n in range(8)]
    assert Segmenter(train(Training(games, settings={"epochs": "12"}))).segment(events) == units
    with pytest.raises(UserError, match="logs or transcripts"):
        train(Training([TrainingGame("graph alone", *game_from_units(Graph(units)))]))
