import json
import math
import re
from collections import Counter
from functools import cache

import pytest

from annotator.errors import InputError
from annotator.formats.files import walk
from annotator.formats.gathering import gather
from annotator.formats.iglu.moves import moves_between
from annotator.formats.iglu.worlds import ARENA
from annotator.library.importing import import_files
from annotator.notes import taking_notes
from annotator.world.blocks import from_blocks
from annotator.world.game import Message, Move, Pick, Place, Pose, replay
from tests.annotator.formats.samples import convert
from tests.corpora import corpus_path
from tests.corpus_files import save
from tests.iglu_files import AUTHORS, IGLU, SECOND, START, TABLE, row, table, world


def read(path):
    notes = []
    with taking_notes(notes.append):
        return gather(walk(path)), notes


@cache
def sample():
    return read(corpus_path("iglu-sample.tar.gz"))


def moves_of(game):
    return [event for event in game.events if isinstance(event, Move)]


def test_the_sample_has_the_published_counts():
    material, notes = sample()
    games = material.games
    assert (len(games), material.refused, material.skipped) == (332, [], 2)
    assert Counter(game.labels["instruction"] for game in games) == {"clear": 289, "unclear": 43}
    asked = [game for game in games if any(isinstance(e, Message) and e.part == "builder" for e in game.events)]
    assert [game.labels["instruction"] for game in asked] == ["unclear"] * 43
    assert sum(game.blocks is not None for game in games) == 292
    assert sum(bool(moves_of(game)) for game in games) == 230
    assert Counter(type(move) for game in games for move in moves_of(game)) == {Place: 837, Pick: 347}
    assert {game.split for game in games} == {"train"}
    repeats, missing = notes
    assert "passed over 1 repeated row, such as that of CQ-game-10." in repeats
    assert re.findall(r": (\d+), such as", missing) == [str(332 - 292), str(289 - 284)]


def test_the_sample_has_the_published_agreement_between_its_two_people():
    folders = {file.path.parent.name for file in walk(corpus_path("iglu-sample.tar.gz"))}
    built = [game for game in sample()[0].games if game.id.lower() in folders]
    both = [game for game in built if game.blocks is not None]
    same = [game for game in both if replay(game.events, from_blocks(game.start)) == from_blocks(game.blocks)]
    assert (len(built), len(both), len(same)) == (284, 259, 176)


def middle(cells, axis):
    return sum(cell[axis] for cell in cells) / len(cells)


@pytest.mark.parametrize("direction", ["north", "east", "south", "west"])
def test_blocks_go_where_the_compass_says(direction):
    """In instructions that name only this direction, and not as the way to face."""
    sign, axis = ARENA.compass[direction]
    shifts = []
    for game in sample()[0].games:
        text = game.events[0].text.lower()
        new = set(game.blocks or ()) - set(game.start)
        if set(re.findall("north|east|south|west", text)) == {direction} and "fac" not in text and new and game.start:
            shifts.append(int(f"{sign}1") * (middle(new, "xyz".index(axis)) - middle(game.start, "xyz".index(axis))))
    along, against = sum(shift > 0 for shift in shifts), sum(shift < 0 for shift in shifts)
    assert along >= 3
    assert along > 2 * against


def test_the_second_person_ends_facing_what_they_built():
    ahead = []
    for game in sample()[0].games:
        if moves := moves_of(game):
            pose, cells = moves[-1].pose, [move.cell for move in moves]
            x, z = middle(cells, 0) + 0.5 - pose.x, middle(cells, 2) + 0.5 - pose.z
            yaw = math.radians(pose.yaw)
            ahead.append((z * math.cos(yaw) - x * math.sin(yaw)) / math.hypot(x, z) > math.cos(math.pi / 4))
    assert sum(ahead) > 0.8 * len(ahead)


def test_the_sample_is_imported_once(project):
    files = [(corpus_path("iglu-sample.tar.gz"), "iglu.tar.gz")]
    assert "332 games" in str(import_files(project=project, files=files))
    [corpus] = project.corpora.all()
    assert (corpus.name, corpus.arena.movable, corpus.arena.compass["east"]) == ("IGLU", False, "+x")
    assert "Mohanty" in corpus.credit
    stored = {game.name: game for game in project.games.select_related("corpus", "target", "current")}
    for entry in sample()[0].games:
        game = stored[entry.id]
        assert (game.version.events, game.labels, game.split) == (entry.events, entry.labels, "train")
        assert (game.backdrop.start, game.target_world) == (from_blocks(entry.start), from_blocks(entry.blocks or []))
    assert str(import_files(project=project, files=files)).startswith("Nothing new")


@pytest.mark.parametrize("name", ["folder", "set.zip", "set.tar.gz"])
@pytest.mark.parametrize("step", [1, -1])
def test_a_game_has_its_worlds_whatever_the_order_of_the_files(tmp_path, name, step):
    clear, unclear = read(save(tmp_path / name, dict(list(IGLU.items())[::step])))[0].games
    assert clear.start == unclear.start == [(0, 1, 0, "blue"), (0, 2, 0, "blue")]
    assert clear.blocks == [(0, 1, 0, "blue"), (0, 2, 0, "red")]
    assert clear.events == [
        Message("Architect", "Swap the top one for red.", pose=Pose(0.5, 1, 4, -180, 0)),
        Pick("blue", (0, 2, 0)),
        Place("red", (0, 2, 0), pose=Pose(0.5, 1, 4, 90, 45)),
    ]
    assert (unclear.events[1:], unclear.blocks) == ([Message("Builder", "How many is a few?")], None)
    assert (clear.labels, unclear.labels) == ({"instruction": "clear"}, {"instruction": "unclear"})


def test_an_empty_world_is_a_target_too(project, tmp_path):
    import_files(project=project, files=[(save(tmp_path / "set", IGLU | {AUTHORS: world()}), "set")])
    assert project.games.get(name="CQ-game-1").target.blocks == []


def test_moves_come_in_an_order_that_can_be_built():
    tower = {(3, y, 3): "red" for y in (1, 2, 3)}
    hook = [(0, 1, 0), (0, 2, 0), (0, 3, 0), (-1, 3, 0), (-2, 3, 0), (-2, 2, 0)]
    floating = [(5, 2, 5), (5, 3, 5)]
    moves = moves_between(tower, dict.fromkeys(sorted(hook + floating), "blue"))
    assert [move.cell for move in moves] == [*reversed(tower), *hook, *floating]


def test_a_world_is_taken_without_a_position_that_cannot_be_read(tmp_path):
    material, notes = read(save(tmp_path, IGLU | {SECOND: world([0, 63, 0, "57"], look=(None, 0))}))
    assert material.games[0].events[1:] == [Pick("blue", (0, 2, 0))]
    assert notes[0].endswith("step-1-c1 has no avatarInfo that can be read, so it gives no position.")


def test_rows_that_differ_are_pointed_out(tmp_path):
    material, notes = read(save(tmp_path, IGLU | {TABLE: table(row(1), row(1), row(1, "Something else."))}))
    assert [game.events[0].text for game in material.games] == ["Swap the top one for red."]
    assert notes == [
        "IGLU: passed over 2 repeated rows, such as that of CQ-game-1. "
        "The rows differ for 1 game, such as CQ-game-1, and there the first counts."
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({SECOND: world([0, 63, 0, 1])}, "step-1-c1, game CQ-game-1, block 1: unknown block id 1."),
        ({AUTHORS: world([6, 63, 0, 57])}, "(6, 63, 0) is outside the region"),
        ({AUTHORS: world([0, 63, 0, 57], [0, 63, 0, 60])}, "already holds a blue block"),
        ({AUTHORS: b'{"tape": ""}'}, "worldEndingState"),
        ({TABLE: table(row(1, start="9-c9/step-2"), row(2))}, "9-c9/step-2', is missing"),
        ({TABLE: table(row(1, clear="Maybe"), row(2))}, "line 2: IsInstructionClear must be Yes or No"),
        ({TABLE: table(row(1, split="spare"), row(2))}, "unknown Partition 'spare'"),
        ({TABLE: table(row(1, ""), row(2))}, "it has no InputInstruction"),
    ],
)
def test_a_fault_refuses_only_its_game(tmp_path, change, cause):
    material, _ = read(save(tmp_path, IGLU | change))
    assert [game.id for game in material.games] == ["CQ-game-2"]
    [refusal] = material.refused
    assert cause in str(refusal)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (IGLU | {SECOND: IGLU[SECOND][:-9]}, "step-1-c1.*cut off"),
        (IGLU | {TABLE: IGLU[TABLE][:-20]}, "line 3: it lacks .* of the header's columns"),
        ({TABLE: IGLU[TABLE]}, "is missing. Give the whole folder singleturn"),
        ({START: IGLU[START]}, "need clarifying_questions_train.csv"),
    ],
)
def test_a_damaged_or_partial_set_is_an_error(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        read(save(tmp_path, files))


def test_its_games_convert_to_units(tmp_path):
    convert(save(tmp_path / "set", IGLU), "--to", "json", "-o", tmp_path / "out.json")
    clear, _ = json.loads((tmp_path / "out.json").read_text())
    assert clear["edus"][1] == {"speaker": "Builder", "text": "pick blue 0 2 0, place red 0 2 0"}
