"""Moves in any colour and cell stay moves, and those that fit no world are never passed over in silence."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.discourse.graphs import imported_graph, starting_units
from annotator.discourse.parsing import Units
from annotator.errors import InputError, UserError
from annotator.formats.exporting import Selection
from annotator.formats.files import walk
from annotator.formats.gathering import gather
from annotator.formats.writing import Options
from annotator.library.importing import import_files
from annotator.notes import taking_notes
from annotator.sdrt.adopting import adopted
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.checks import check_graph
from annotator.sdrt.graph import Dialogue, Graph, Link, Unit
from annotator.sdrt.merge_units import merge_units
from annotator.sdrt.moves import code_moves, evident_moves, read_moves, spell_moves
from annotator.sdrt.segmentation import cut_into_units, units_from_events
from annotator.world.arena import MDC_ARENA, Arena, Paint
from annotator.world.game import Backdrop, Message, Pick, Place
from tests.annotator.formats.samples import convert
from tests.annotator.formats.test_round_trips import there_and_back
from tests.corpus_files import CHAT, DIALOGUE, LOG_PATH, MDC, TRANSCRIPT, dialogue, dialogues, log, save, state
from tests.factories import CUBE_ARENA, CUBES, cube_entry, make_cube_games

FORMATS = ["json", "json-codes", "glozz", "disrpt", "disrpt-2025"]
_PIECES = st.sampled_from(["red", "Red", "pink", " ", ", ", '"', "%20", "-", "- 1", "<*>", "é", "1", "]", "\t", "أحمر"])
_COLOURS = st.lists(_PIECES | st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=4).map(
    "".join
)
_CELLS = st.tuples(*[st.integers(-5, 9) | st.integers(-30_000_000, 30_000_000)] * 3)
MOVES = st.lists(st.builds(Place, _COLOURS, _CELLS) | st.builds(Pick, _COLOURS, _CELLS), min_size=1, max_size=3)


def imported(project, path, **options):
    notes = []
    with taking_notes(notes.append):
        report = import_files(project=project, files=[(path, path.name)], **options)
    return report, notes


def test_the_notation():
    moves = [Place("white", (12, 0, -40)), Pick("Light blue", (0, 1, 2)), Place("grey, dark", (0, 1, 2))]
    assert spell_moves(moves) == 'place white 12 0 -40, pick "Light blue" 0 1 2, place "grey%2C dark" 0 1 2'
    assert read_moves('PLACE White 12 0 - 40 , pick " Light blue " 0 1 2') == moves[:2]
    assert read_moves("place the red one at 1 2 3") == []


def test_a_colour_does_not_borrow_the_code_of_another_with_its_initial():
    assert (code_moves([Place("purple", (0, 1, 0))]), code_moves([Place("pink", (0, 1, 0))])) == ("1ph1p ", None)


@pytest.mark.parametrize("to", FORMATS)
@given(moves=MOVES, builder=st.sampled_from(["Builder", "Follower", "Maçon <2>"]))
def test_any_move_comes_back_as_a_move(to, moves, builder):
    units = units_from_events([Message("Instructor", "go on"), *moves], builder)
    assert len(units[1].text.split(", ")) == len(moves)  # as the editor splits them
    back, left_out = there_and_back([Dialogue("d", Graph(units, (Link("u0", "u1", "Result", "drawn"),)))], to)
    action = back["d"].units[1]
    if to.startswith("disrpt") and not evident_moves(units[1].text):
        assert "moves in unusual colours" in str(left_out)
        return
    assert (action.is_action, read_moves(action.text)) == (True, moves)
    assert action.speaker == ("Builder" if to.startswith("disrpt") else builder)
    assert not left_out or to not in ("json", "glozz")


def test_runs_are_split_merged_and_anchored():
    events = cube_entry("game").events
    whole = Graph(cut_into_units(events, (), {6}))
    split = Graph(cut_into_units(events, (), ()))
    assert whole.units[-1].text == "place pink 13 1 8, pick pink 13 1 8, place white 13 1 8"
    assert anchor(whole, events) == whole
    merged = Graph(tuple(merge_units({"ann": whole, "bob": split}, events).values()))
    assert [unit.moves for unit in merged.units if unit.is_action] == [(1,), (4,), (6, 7)]
    check_graph(merged, events, CUBE_ARENA)


def test_action_units_have_the_name_of_the_builders_role(project):
    [game] = make_cube_games(project, 1)
    for units in (starting_units(game), Units(project).of(game)):
        assert {unit.speaker for unit in units if unit.is_action} == {"Follower"}


@pytest.mark.parametrize("to", FORMATS)
def test_an_exported_graph_finds_its_game_and_moves_again(project, tmp_path, to):
    [game] = make_cube_games(project, 1)
    graph = Graph(starting_units(game), (Link("u0", "u1", "Result", "imported"),))
    files = Selection({"graphs": [Dialogue(game.dialogue_id, graph)]}, Options()).export(to).files
    report, notes = imported(project, save(tmp_path, files))
    assert (project.games.count(), report.gaps, report.refused) == (1, [], [])
    assert imported_graph(game).graph.units == graph.units
    assert to.startswith("disrpt") or notes == []
    assert str(imported(project, tmp_path)[0]).startswith("Nothing new")


def test_the_corpus_says_whose_texts_are_moves(project, tmp_path):
    [game] = make_cube_games(project, 1)
    units = starting_units(game)
    unmarked = dialogues(dialogue(game.dialogue_id, [(unit.speaker, unit.text) for unit in units]))
    assert imported(project, save(tmp_path, {"graphs.json": unmarked}))[1] == []
    assert imported_graph(game).graph.units == units


def test_what_the_game_has_as_chat_is_speech_and_colours_take_its_spelling():
    backdrop = Backdrop(Arena((0, 0, 0), (3, 3, 3), (Paint("Teal"),)), CUBES.roles)
    events = [Message("Follower", "Pick cards 1 2 3"), Message("Follower", "place teal 1 1 1")]
    units = (
        Unit("a", 0, "Builder", "pick cards 1 2 3", moves=(None,)),
        Unit("b", 1, "Follower", "place teal 1 1 1"),
        Unit("c", 2, "Builder", "place teal 2 1 1", moves=(None,)),
    )
    said, also_said, done = adopted(Graph(units), events, backdrop).units
    assert (said.is_action, also_said.is_action) == (False, False)
    assert (done.speaker, done.text, done.is_action) == ("Follower", 'place "Teal" 2 1 1', True)


@pytest.mark.parametrize(
    ("arena", "cause"), [(MDC_ARENA, "its corpus’s colours are “red”, “orange”"), (None, "its corpus has no world")]
)
def test_an_edit_cannot_bring_a_colour_that_the_world_lacks(arena, cause):
    graph = Graph((Unit("u0", 0, "Builder", "place white 0 1 0", moves=(None,)),))
    check_graph(graph, [], CUBE_ARENA)
    with pytest.raises(UserError, match=f"Unit u0 has the move “place white 0 1 0”, but {cause}"):
        check_graph(graph, [], arena)


@pytest.mark.parametrize("name", [DIALOGUE, "stranger"])
def test_a_graph_is_refused_for_a_colour_that_its_corpus_lacks(project, tmp_path, name):
    imported(project, save(tmp_path / "mdc", MDC))
    white = dialogue(name, [("Architect", "splendid"), ("Builder", "place white 0 1 0")])
    alone = save(tmp_path / "alone", {"d.json": dialogues(white)})
    both = save(tmp_path / "both", {"d.json": dialogues(white, dialogue("sound", [("Ann", "hello")]))})
    cause = f"dialogue {name}, unit 1: it has the move “place white 0 1 0”, but its corpus’s colours are"
    for path, strict in ((alone, False), (both, True)):
        with pytest.raises(InputError, match=cause):
            imported(project, path, strict=strict)
    assert project.games.count() == 1
    [refusal] = imported(project, both)[0].refused
    assert cause in str(refusal)
    assert project.games.count() == 2


def test_a_file_with_no_corpus_keeps_odd_moves_and_says_so(project, tmp_path):
    edus = [("Builder", "place white 0 1 0"), ("Builder", "place red 12 1 0"), ("Follower", "place black 0 1 0")]
    save(tmp_path, {"d.json": dialogues(dialogue("d", edus)), "far.json": dialogues(dialogue("d", edus[1:]))})
    said = convert(tmp_path / "d.json", "--to", "json", "-o", tmp_path / "out.json")
    assert "dialogue d: kept moves in colours that the MDC lacks: “white”." in said
    for told in (said, " ".join(imported(project, tmp_path / "far.json")[1])):
        assert "Kept 1 move outside the build region, in 1 dialogue, such as d." in told
        assert "“place black 0 1 0” looks like the Builder’s moves, but was read as speech" in told


@pytest.mark.parametrize("to", FORMATS)
def test_chat_that_has_the_shape_of_a_move_stays_speech(project, tmp_path, to):
    events = [Message("Ann", "pick number 1 2 3"), Message("Builder", "place it 1 2 3"), Message("Bob", "no")]
    graph = Graph(units_from_events(events), (Link("u0", "u1", "Result", "imported"),))
    files = Selection({"stac": [Dialogue("s1", graph)]}, Options()).export(to).files
    imported(project, save(tmp_path, files))
    game = project.games.get()
    assert [event.text for event in game.version.events] == [event.text for event in events]
    assert game.corpus.arena is None


def test_a_colour_that_only_the_corpus_knows_is_a_move_there_and_is_pointed_out_elsewhere(project, tmp_path):
    backdrop = Backdrop(Arena((0, 0, 0), (3, 3, 3), (Paint("oak"),)))
    events = [Message("Builder", "place it 1 2 3"), Place("oak", (1, 2, 3))]
    for speaker in ("Builder", "Unknown"):
        units = (Unit("a", 0, speaker, "place it 1 2 3"), Unit("b", 1, speaker, "place oak 1 2 3"))
        assert [unit.is_action for unit in adopted(Graph(units), events, backdrop).units] == [False, True]
    save(tmp_path, {"d.json": dialogues(dialogue("d", [("Builder", "place oak 1 2 3")]))})
    assert "“place oak 1 2 3” looks like the Builder’s moves" in " ".join(imported(project, tmp_path)[1])


def test_a_mark_on_a_text_that_spells_no_moves_is_pointed_out(tmp_path):
    edus = [{"speaker": "Follower", "text": "jumps", "is_action": True}]
    save(tmp_path, {"d.json": json.dumps([{"id": "d", "edus": edus}]).encode()})
    assert "unit 0: it has “is_action”, but" in convert(tmp_path / "d.json", "--to", "json", "-o", tmp_path / "o.json")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"dialogue-with-actions.txt": TRANSCRIPT.replace(b"a red", b"a white")}, "line 4: 'white' is not one of"),
        ({LOG_PATH: log(state(CHAT, [("white", 0, 1, 0)]))}, "unknown block type 'cwc_minecraft_white_rn'"),
        ({"C1.xml": b'<DrawBlock type="cwc_white_rn" x="100" y="1" z="100"/>'}, "unknown block type"),
        ({"C1.xml": b'<DrawBlock type="cwc_red_rn" x="112" y="1" z="100"/>'}, "outside the region"),
    ],
)
def test_the_mdcs_formats_refuse_other_worlds(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        gather(walk(save(tmp_path, files)))


@pytest.mark.parametrize(
    "files",
    [
        {"dialogue-with-actions.txt": TRANSCRIPT.replace(b"X:1", b"X:12")},
        {LOG_PATH: log(state(CHAT, [("red", 12, 1, 0)]))},
    ],
)
def test_a_move_outside_the_mdcs_region_is_kept_and_noted(project, tmp_path, files):
    _, notes = imported(project, save(tmp_path, files))
    assert notes == ["Kept 1 move outside the build region, in 1 game, such as B1-A2-C7-1000."]
