"""Reading Blocktalk's own games. All the games are invented."""

import json
import re
import runpy

import pytest

from annotator.errors import InputError
from annotator.formats.files import walk
from annotator.formats.gathering import gather
from annotator.world.arena import Arena, Paint
from annotator.world.game import Message, Place, Pose, replay
from tests.annotator.formats.test_chat import read
from tests.chat_files import ASKED, HEADER, PLACED, SHED, WORLD, lines, own_file, own_game
from tests.server import ROOT


def test_a_file_gives_its_corpus_targets_and_games():
    helper = {"kind": "message", "speaker": "Ann", "text": "done", "role": "builder"}
    material, notes = read({"a.jsonl": own_file(own_game(1, helper, labels={"mood": "calm"}, split="dev"))})
    assert material.corpora["sheds"].arena == Arena(
        (0, 0, 0), (15, 15, 15), (Paint("white"), Paint("oak", 4)), north="+x"
    )
    [game], [target] = material.games, material.corpus_targets.values()
    assert game.events == [
        Message("Guide", "white on top", "architect"),
        Place("white", (3, 1, 3), time=2.0, pose=Pose(1, 0, 1.5, -90, 10)),
        Message("Ann", "done", "builder"),
    ]
    assert (game.id, game.split, game.labels, game.start) == ("1", "val", {"mood": "calm"}, [(3, 0, 3, "oak")])
    assert (game.target, target.name, target.split, len(target.blocks)) == ("shed", "shed", "val", 2)
    assert notes == "a.jsonl: the split “dev” was read as val."


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (
            own_game("b", PLACED | {"colour": "pink"}),
            "event 2: the colour “pink” is not one of this world’s, which are “white” and “oak”.",
        ),
        (
            own_game("b", PLACED | {"cell": [3, 16, 3]}),
            "event 2: the cell [3, 16, 3] is outside the world, which has x from 0 to 15, y from 0 to 15 and z",
        ),
        (own_game("b", start=[[0, 0, 0, "red"]]), "block 0 of the start: the colour “red”"),
        (own_game("b", target=[[0, 0, 0, "oak"], [0, 0, 0, "white"]]), "block 1 of the target: the cell [0, 0, 0] al"),
        (own_game("b", target="barn"), "no line above it gives its target “barn”"),
        (own_game("b", ASKED | {"tme": 3}), "event 2: Object contains unknown field `tme`"),
        (own_game("b", {"kind": "jump"}), "event 2 at $.kind: Invalid value 'jump'"),
        (own_game("b", events=[]), "it has no events"),
        (own_game("b", lables={}), "line 4: Object contains unknown field `lables`"),
    ],
)
def test_a_fault_names_its_game_and_its_place_and_refuses_only_that_game(game, message):
    material, _ = read({"a.jsonl": own_file(own_game("a"), game)})
    [refusal] = map(str, material.refused)
    assert [each.id for each in material.games] == ["a"]
    assert refusal.startswith("a.jsonl, game b")
    assert message in refusal


def test_a_move_may_say_that_it_lies_outside():
    material, _ = read({"a.jsonl": own_file(own_game("a", PLACED | {"cell": [16, 0, 0], "outside": True}))})
    assert material.games[0].events[-1].cell == (16, 0, 0)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            lines({"blocktalk": 2, "planets": 3}, {"what": 1}),
            "version 2 of the game format, and this Blocktalk reads 1",
        ),
        (
            own_file(own_game("a"), blocktalk="1"),
            'line 1: the first line must describe the corpus, with "blocktalk": 1',
        ),
        (lines(own_game("a")), "line 1: the first line must describe the corpus"),
        (lines({"corpus": "Sheds"}, own_game("a")), "line 1: the first line must describe the corpus"),
        (json.dumps([HEADER, own_game("a")]).encode(), "Each line must be one whole JSON object"),
        (lines(HEADER), "it describes a corpus, but holds no game"),
        (own_file(own_game("a"))[:-9], "line 3: the JSON is cut off"),
        (own_file(own_game("a"), world=WORLD | {"high": [15, 99, 15]}), "1 to 64 blocks along y, not 100"),
        (own_file(own_game("a"), world=WORLD | {"low": [10**30] * 3, "high": [10**30] * 3}), "more than 9,999"),
        (own_file(own_game("a"), world=None), "block 0 of the target shed: there are blocks, but"),
        (own_file(own_game("a"), SHED | {"split": "test"}), "line 4: the target shed is given twice"),
        (own_file(own_game("a"), HEADER | {"corpus": "Barns"}), "line 4: a file can describe only one corpus"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_of_the_file_stops_everything(data, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read({"a.jsonl": data})


def test_a_file_in_which_nobody_is_the_architect_says_so():
    _, notes = read({"a.jsonl": own_file(own_game("a"), roles={})})
    assert "no speaker is called “Architect”" in notes


def test_the_manuals_script_has_ten_lines_and_writes_games_that_build_their_targets(tmp_path, monkeypatch):
    script = ROOT / "docs/examples/write_games.py"
    source = script.read_text(encoding="utf-8")
    assert len(source.splitlines()) == 10
    assert source in (ROOT / "docs/how-to/bring-your-own-corpus.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(script)
    games = gather(walk(tmp_path)).games
    assert [(game.split, game.events[0].part) for game in games] == [("train", "architect"), ("test", "architect")]
    assert [replay(game.events) for game in games] == [{(8, 0, 8): game.blocks[0][3]} for game in games]


@pytest.mark.parametrize(
    ("page", "kind", "games"),
    [
        ("reference/formats", "jsonl", 1),
        ("how-to/bring-your-own-corpus", "csv", 2),
        ("how-to/bring-your-own-corpus", "json", 1),
    ],
)
def test_the_manuals_examples_are_read(page, kind, games):
    example = re.search(rf"```{kind}\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(encoding="utf-8"), re.DOTALL)
    material, notes = read({f"a.{kind}": example[1].encode()})
    assert (len(material.games), material.refused, notes) == (games, [], "")
