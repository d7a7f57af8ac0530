"""A room's report, from the database to its pages and files."""

import csv
import io
import json
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.accounts.access import url
from evaluation.play.hosting.running import reinstate
from evaluation.play.models import Room, Seat
from evaluation.play.systems.tournaments import start_tournament
from evaluation.reports.files.bundle import zipped
from evaluation.reports.files.publication import make_file
from evaluation.reports.games import records
from evaluation.reports.games.listing import selection_in
from evaluation.reports.games.reporting import report_of, room_source
from evaluation.stats.games.selection import Games
from tests.evaluation.play.test_systems import CHATTY, answer, say
from tests.factories import client_for, make_member, run_jobs
from tests.parser_worker.ml.chat.chat_server import error, reply, server  # noqa: F401
from tests.play_factories import make_match, make_room, make_targets
from tests.room_reports import QUESTIONS, TOWERS, play_out, played_room, tower
from tests.services import program


@pytest.fixture
def room(project, manager):
    return played_room(project, manager)


def figures(room):
    """By table, row and column."""
    return {
        table.key: {
            " / ".join(row.labels): {
                c.label: cell and cell.value for c, cell in zip(table.columns, row.cells, strict=True)
            }
            for row in table.rows
        }
        for table in room_source(room).report.tables
    }


def listed(rows, name):
    return list(rows[name].values())


def test_the_figures_are_those_worked_out_by_hand(room):
    found = figures(room)
    assert listed(found["overview"], "planner") == pytest.approx([3, 3, 100, 0, 250 / 3, 8, 13 / 3, 4])
    assert listed(found["overview"], "grounded") == pytest.approx([3, 3, 100 / 3, 175 / 3, 40, 4, 2, 1.5])
    assert listed(found["lengths-all"], "grounded") == [3, 3, 20, 2, 1, 1]
    assert found["outcomes"]["grounded"] == {
        "Ended": 4,
        "Finished": 1,
        "Given up": 1,
        "A system failed": 1,
        "Abandoned (apart)": 1,
        "Finished (% of all that ended)": 25,
    }
    assert listed(found["systems"], "grounded") == pytest.approx([3, 3, 100 / 3, 2 / 3, 1, 1 / 3])
    # At 20 s the three games have 1 of 2, 5 of 4 (a wrong block) and 4 of 5 left.
    assert found["distance-time"]["planner"]["20 s"] == pytest.approx((50 + 125 + 80) / 3)
    assert found["distance-time"]["grounded"]["110 s"] == found["overview"]["grounded"]["Distance left (%)"]
    assert found["distance-turns"]["planner"]["Turn 4"] == pytest.approx((0 + 75 + 60) / 3)
    assert listed(found["question-faults"], "planner") == [1, 1, 100, 100]
    assert found["questionnaire"]["grounded"]["Answered (%)"] == pytest.approx(200 / 3)
    assert listed(found["differences-q-clear"], "planner / grounded") == [4, 1.5, 2.5, 0.5, 0.5, 2]
    assert listed(found["differences-turns"], "planner / grounded") == [4, 4, 0, 1, 1, 1]
    assert found["overview-with-excluded"]["grounded"]["Finished (%)"] == 50
    assert found["overview-without-unblinded"]["planner"]["Turns to finish"] == 7


def test_every_number_opens_as_many_games_as_it_is_of(room):
    source, checked = room_source(room), 0
    for table in source.report.tables:
        for row in table.rows:
            for column, cell in zip(table.columns, row.cells, strict=True):
                wanted = selection_in(table.items | row.items | column.items)
                games = Games(source.record, wanted.players).select(wanted)
                is_of_targets = column.label == "Targets" or wanted.versus
                size = len({game.shape for game in games}) if is_of_targets else len(games)
                said = cell.value if column.unit == "count" else cell.n if cell.count is None else cell.count
                assert size == said, (table.key, row.labels, column.label)
                checked += 1
    assert checked > 500


def test_the_pages_and_the_api_list_the_same_games_with_their_replays(room, project, manager):
    client, query = client_for(manager), {"system": "grounded", "measure": "q-clear-mean"}
    page = client.get(url("room-report", project, room.pk)).text
    assert "“planner” finished 3 of 3 games (100.0%, 95% interval 29.2 to 100.0)." in page
    assert "&lt;b&gt;slow" in page
    assert "<b>slow" not in page
    page = client.get(url("room-report-games", project, room.pk), query).text
    assert url("game", project, room.matches.get(number=4).game_id) in page
    assert "It has no replay" in page
    rows = client.get(url("api-room-report-games", project, room.pk), query).json()["results"]
    assert [row["number"] for row in rows] == [4, 6]
    exported = client.get(url("api-room-export", project, room.pk, "statistics.json")).getvalue()
    assert client.get(url("api-room-report", project, room.pk)).json() == json.loads(exported)
    for route in ("room-report-games", "api-room-report-games"):
        for bad, cause in (("system", "no system “x”"), ("measure", "no measure “x”"), ("outcome", "outcome")):
            reply = client.get(url(route, project, room.pk), {bad: "x"})
            assert (reply.status_code, cause in reply.text) == (400, True)


def test_two_people_are_one_row_and_answer_by_role(project, manager):
    room = make_room(project, make_targets(project, TOWERS[:1]), questions=QUESTIONS)
    client = client_for(manager)
    assert "No game has ended yet" in client.get(url("room-report", project, room.pk)).text
    empty = room_source(room)
    assert all(make_file(empty, name) for name in empty.files)
    match = make_match(room, *(make_member(project, "evaluator") for _ in range(2)))
    assert room_source(room).report.facts.ended == 0
    play_out(match, tower(2), "finished", architect={"clear": 2}, builder={"clear": 5})
    found = figures(room)
    assert found["questionnaire"].keys() == {"Architect", "Builder"}
    assert [listed(found["questionnaire"], role)[-1] for role in ("Architect", "Builder")] == [2, 5]
    assert listed(found["overview"], "Two people") == [1, 1, 100, 0, 40, 4, 2]
    assert not [key for key in found if key.startswith(("differences", "systems"))]
    assert "People finished 1 of 1 game" in client.get(url("room-report", project, room.pk)).text


def test_pairs_of_systems_are_reported_from_the_games_that_they_played(project):
    source = make_targets(project, TOWERS[:2])
    room = make_room(project, source, architects=["planner", "grounded"], builders=["literal"])
    start_tournament(room=room, by=None)
    run_jobs()
    found = figures(room)
    assert found["overview"]["grounded with literal"]["Finished (%)"] == 100
    assert found["overview"]["grounded with literal"]["Moves to finish"] == 3
    assert found["systems"]["planner with literal / Architect"]["Impossible moves"] is None
    assert "Computing time (s)" in found["lengths"]["planner with literal"]
    assert "answers.csv" not in room_source(room).files


def test_a_chat_builders_tokens_and_model_are_reported_also_when_it_fails(project, manager, server):  # noqa: F811
    source = make_targets(project, TOWERS[:2])
    room = make_room(project, source, builders=[CHATTY], reply_seconds=0, questions=QUESTIONS)
    at = {len(goal.target.world): goal.position for goal in room.goals.all()}
    for height, clear, replies in (
        (2, 5, [reply("place red 0 5 0"), reply("place red 0 1 0"), reply("place red 0 2 0")]),
        (4, 2, [reply("place red 0 1 0"), error(401, "The key is wrong")]),
    ):
        match = make_match(room, make_member(project, "evaluator"), CHATTY.name, at[height])
        for number, step in enumerate(replies):
            server.script = [step]
            say(match.seats.get(role="architect"), f"step {number}")
            answer(match)
        match.seats.filter(role="architect").update(answers={"clear": clear})
    found = figures(room)
    conduct = found["systems"][CHATTY.name]
    assert (conduct["Tokens in"], conduct["Tokens out"], conduct["Replies"]) == (200, 20, 2)
    assert (conduct["Failed (% of games)"], conduct["Impossible moves"]) == (50, 0.5)
    overview = listed(found["overview"], CHATTY.name)
    assert (overview[:4], overview[-1]) == ([2, 2, 50, 37.5], 3.5)
    made = room_source(room)
    games = csv.DictReader(io.StringIO(make_file(made, "games.csv").decode("utf-8-sig")))
    assert [(game["builder_model"], game["builder_tokens_in"]) for game in games] == [
        ("stand-in", "300"),
        ("stand-in", "100"),
    ]
    assert "with “secret-llm” (stand-in) as Builder" in made.methods
    assert "Tokens out" in client_for(manager).get(url("room-report", project, room.pk)).text


def test_a_large_report_is_stored_until_any_input_changes(room, project, manager, monkeypatch):
    monkeypatch.setattr(records, "_SMALL_GAMES", 1)
    client, seats = client_for(manager), Seat.objects.filter(match__room=room, match__number=1)
    assert "a job computes this" in client.get(url("room-report", project, room.pk)).text
    report_of(room).store()
    assert "finished 3 of 3 games" in client.get(url("room-report", project, room.pk)).text
    assert "6 games" in client.get(url("room-report-games", project, room.pk)).text
    changes = [
        lambda: seats.filter(role="builder").update(answers=None),
        lambda: seats.filter(role="architect").update(thinking=[1.5]),
        lambda: seats.filter(role="architect").update(usage={"input": 7, "output": 1}),
        lambda: reinstate(visitor=room.visitors.get(excluded=True)),
        lambda: play_out(make_match(room, "planner", manager), [], "stopped"),
        lambda: Room.objects.filter(pk=room.pk).update(name="Other"),
        lambda: project.corpora.filter(pk=room.source_id).update(name="Other"),
    ]
    stamps = {report_of(room).stamp()}
    for change in changes:
        change()
        stamps.add(report_of(room).stamp())
    assert len(stamps) == len(changes) + 1


def test_reading_a_room_takes_no_query_for_each_game(room, manager):
    def queries():
        with CaptureQueriesContext(connection) as made:
            records.load_record(Room.objects.get(pk=room.pk))
        return len(made)

    before = queries()
    play_out(make_match(room, "planner", manager), tower(1), "gave_up")
    assert queries() == before


def test_the_files_name_nobody_and_the_bundle_is_checked(room, project, tmp_path):
    design = room.design_data | {"crowd": {"completion_code": "SECRET"}}
    Room.objects.filter(pk=room.pk).update(design_data=design)
    call_command("export", "room", "-o", tmp_path)
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    archives = [zipfile.ZipFile(tmp_path / name) for name in files if name.endswith((".zip", ".xlsx"))]
    everything = b"".join([*files.values(), *(each.read(name) for each in archives for name in each.namelist())])
    assert b"-real" not in everything
    assert b"SECRET" not in everything
    games = list(csv.DictReader(io.StringIO(files["games.csv"].decode("utf-8-sig"))))
    assert [game["counts"].lower() for game in games] == ["true"] * 6 + ["false"] * 2
    assert [games[4][name] for name in ("builder", "outcome", "start_distance", "end_distance")] == [
        "P1",
        "gave_up",
        "4",
        "3",
    ]
    assert "'=1+1" in files["answers.csv"].decode()
    assert "excluding 1 player with 1 game (100% _copied_)" in files["methods.txt"].decode()
    with zipfile.ZipFile(tmp_path / "charts.zip") as charts:
        drawn = {name: ElementTree.fromstring(charts.read(name)) for name in charts.namelist()}
    assert len(drawn["distance-time.svg"].findall("{*}polyline")) == 2

    call_command("recompute", tmp_path / "bundle.zip", "-o", tmp_path / "again")
    for name in ("statistics.csv", "games.csv", "tables.tex", "bundle.zip"):
        assert (tmp_path / "again" / name).read_bytes() == files[name]
    with zipfile.ZipFile(tmp_path / "bundle.zip") as bundle:
        parts = {name: bundle.read(name) for name in bundle.namelist()}
    for old, new, cause in (
        (b'"gave_up"', b'"finished"', "recomputing gives"),
        (b'"player":"planner"', b'"player":"other"', "game 1 names a system that the room lacks"),
        (b'"clear":5', b'"clear":9', "an answer that “clear” cannot have"),
        (b'"number":2', b'"number":1', "game 1 is there twice"),
        (b'"start":2', b'"start":0', "start"),
    ):
        (tmp_path / "edited.zip").write_bytes(zipped(parts | {"room.json": parts["room.json"].replace(old, new, 1)}))
        with pytest.raises(CommandError, match=cause):
            call_command("recompute", tmp_path / "edited.zip")


def test_the_latex_compiles(room, tmp_path):
    (tmp_path / "tables.tex").write_bytes(make_file(room_source(room), "tables.tex"))
    command = [program("pdflatex"), "-halt-on-error", "-interaction=batchmode", "tables.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == 0
