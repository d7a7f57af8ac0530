"""The rules of a game between two people, through the API."""

import json
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db.models import F

from annotator.assignments.slots import sent_later
from annotator.world.game import Message, Place, Pose
from evaluation.play.live.playing import end_match
from evaluation.play.live.presence import end_abandoned
from evaluation.play.models import BREAK, Match, Seat
from evaluation.protocol.game_rules import shape_of
from tests.factories import client_for, make_cube_games, make_member
from tests.play_factories import HOOK, make_match, make_room, make_targets, match_url

POSE = {"x": 1.234, "y": 1, "z": -6, "yaw": 270, "pitch": 20}
TURNED = [("red", [3, 1, 3]), ("red", [3, 2, 3]), ("blue", [3, 1, 4])]


class Chair:
    def __init__(self, member, match):
        self.client = client_for(member)
        self.member = member
        self.match = match

    def post(self, route, **body):
        return self.client.post(match_url(self.match, route), body, content_type="application/json")

    def step(self, kind, colour="red", cell=(0, 1, 0), **more):
        return self.post("steps", **{"key": uuid4().hex, "kind": kind, "colour": colour, "cell": cell} | more)

    def say(self, text, **more):
        return self.post("steps", key=uuid4().hex, kind="message", text=text, **more)

    def view(self):
        return self.client.get(match_url(self.match)).json()

    def ending(self):
        return self.view()["update"]["ending"]


def sit_down(room, position=0):
    members = [make_member(room.project, "evaluator") for _ in range(2)]
    match = make_match(room, *members, position)
    return match, *(Chair(member, match) for member in members)


@pytest.fixture
def table(project):
    return sit_down(make_room(project, name="Pilot"))


def go_back(match, seconds, *, heard=True, seats=("architect", "builder")):
    """As if so much time had passed in which these were silent."""
    shift = timedelta(seconds=seconds)
    Match.objects.filter(pk=match.pk).update(began=F("began") - shift, heard=F("heard") - shift * heard)
    Seat.objects.filter(match=match).update(since=F("since") - shift)
    Seat.objects.filter(match=match, role__in=seats).update(seen=F("seen") - shift)


def test_a_turned_and_shifted_copy_finishes_the_game_which_joins_a_corpus_of_its_own(table, project):
    match, architect, builder = table
    architect.say("  two red,\n one blue ", pose=POSE | {"yaw": 5})
    for colour, cell in TURNED:
        assert architect.ending() is None
        assert builder.step("place", colour, cell, pose=POSE).status_code == 200
    assert architect.ending() == {"outcome": "finished", "words": "The structure is complete. Well done!"}
    assert builder.step("pick", "blue", [3, 1, 4]).json()["error"]["message"] == "This game is over."
    match.refresh_from_db()
    game = match.game
    said, first, *_ = events = game.version.events
    assert said == Message("Architect", "two red, one blue", time=said.time)
    assert first == Place("red", (3, 1, 3), time=first.time, pose=Pose(1.23, 1, -6, -90, 20))
    assert [event.time for event in events] == sorted(event.time for event in events)
    assert game.labels == {"outcome": "finished", "architect": "P1", "builder": "P2"}
    assert (game.corpus.name, game.split, game.target_world, game.own_name) == ("Pilot", "", HOOK, "game-1")
    assert not project.games.of_split("test").exists()
    assert sent_later(builder.member.user_id, game.pk, 0).exists()


def test_the_builder_is_sent_the_same_whatever_the_target(project):
    tower = {(0, y, 0): "green" for y in range(1, 6)}
    room = make_room(project, make_targets(project, [HOOK, tower]))
    sent = []
    for position in range(2):
        _, architect, builder = sit_down(room, position)
        replies = [builder.step("place", key="k").json(), builder.step("place", key="l").json()]
        view = builder.view()
        del view["urls"], view["update"]["seconds_left"], view["update"]["steps"][0]["event"]["time"]
        sent.append([replies, view])
        assert architect.view()["update"]["aim"]["distance"] in (2, 6)
        assert architect.view()["update"]["steps"][0]["key"] == ""
    assert sent[0] == sent[1]
    assert sent[0][1]["update"]["aim"] is None
    builder.post("give-up")
    assert builder.view()["update"]["aim"]["target"]


@pytest.mark.parametrize(
    ("step", "refusal"),
    [
        (("place", "blue", [0, 1, 0]), "There is a block there already."),
        (("place", "blue", [0, 3, 0]), "A block must go on the floor or against another block."),
        (("place", "blue", [6, 1, 0]), "That is outside the build region."),
        (("place", "pink", [1, 1, 0]), "This world has no such colour."),
        (("pick", "red", [1, 1, 0]), "There is no block there."),
        (("pick", "blue", [0, 1, 0]), "The block there has another colour."),
        (("place", "red", None), "A move needs its cell."),
        (("message",), "A message needs some text."),
    ],
)
def test_an_impossible_step_is_refused_with_its_cause(table, step, refusal):
    match, _, builder = table
    builder.step("place")
    assert builder.step(*step).json()["error"]["message"] == refusal
    assert match.steps.count() == 1


def test_the_stock_is_counted_and_the_architect_cannot_build(table):
    _, architect, builder = table
    assert architect.step("place").json()["error"]["message"] == "Only the Builder can move blocks."
    cells = [[x, 1, z] for x in range(5) for z in range(5)]
    assert [builder.step("place", "red", cell).status_code for cell in cells[:21]] == [200] * 20 + [409]
    builder.step("pick", "red", cells[0])
    assert builder.step("place", "red", cells[21]).status_code == 200


def test_a_step_that_is_sent_again_is_taken_once_even_after_the_end(table):
    match, architect, builder = table
    assert [builder.step("place", key="k").json() for _ in range(2)] == [{"number": 0}] * 2
    assert architect.post("steps", key="k", kind="message", text="good").json() == {"number": 1}
    architect.post("give-up")
    builder.post("give-up")
    assert builder.step("place", key="k").json() == {"number": 0}
    assert architect.ending()["words"] == "You gave up, so the game is over."
    assert builder.ending()["words"] == "Your partner gave up, so the game is over."
    match.refresh_from_db()
    assert (match.length, match.game.labels["outcome"]) == (2, "given up")


def test_only_its_players_reach_a_game(table, manager):
    match, _, builder = table
    outsider = Chair(manager, match)
    assert {outsider.client.get(match_url(match, route)).status_code for route in ("", "stream")} == {404}
    assert {outsider.post(route).status_code for route in ("steps", "presence", "give-up")} == {404}
    builder.member.delete()
    assert builder.step("place").status_code == 404


def test_a_partner_who_has_left_is_noticed(table):
    match, architect, builder = table
    go_back(match, 60, heard=False, seats=["builder"])
    architect.post("presence")
    assert (architect.view()["update"]["partner_here"], architect.ending()) == (False, None)
    go_back(match, 31, heard=False, seats=["builder"])
    architect.post("presence")
    assert architect.ending()["words"].startswith("Your partner has left")
    assert builder.ending()["words"].startswith("You were away or offline for too long")
    assert Match.objects.get().game is None


@pytest.mark.parametrize(("is_connected", "ending"), [(True, ("left", "builder")), (False, ("gave_up", "architect"))])
def test_giving_up_on_a_partner_who_has_lost_touch_counts_against_that_partner(table, is_connected, ending):
    match, architect, _ = table
    go_back(match, 20, heard=False, seats=["builder"] if is_connected else ["architect", "builder"])
    architect.post("give-up")
    assert Match.objects.values_list("outcome", "ended_by").get() == ending


def test_a_game_that_is_stopped_in_a_long_silence_has_only_the_time_that_was_played(table):
    match, _, _ = table
    go_back(match, 25 * 60)
    end_match(match=Match.objects.get(), outcome="stopped")
    assert Match.objects.get().seconds == pytest.approx(BREAK.total_seconds(), abs=0.1)


def test_an_outage_stops_the_clock_and_ends_nothing(table):
    match, architect, builder = table
    go_back(match, 25 * 60)
    end_abandoned()
    assert builder.view()["update"]["seconds_left"] > 19 * 60  # on the page with which they come back
    architect.post("presence")
    assert builder.step("place").status_code == 200
    assert builder.view()["update"]["seconds_left"] > 19 * 60


def test_time_runs_out(table):
    match, architect, builder = table
    architect.say("hello")
    go_back(match, 20 * 60, heard=False, seats=[])
    assert builder.step("place").status_code == 409
    assert architect.ending()["outcome"] == "out_of_time"
    assert Match.objects.get().game.version.moves == 0


def test_a_game_that_both_have_left_is_ended_with_the_time_that_was_played(table):
    match, architect, _ = table
    architect.say("hello")
    go_back(match, 100, heard=False)
    go_back(match, 31 * 60)
    end_abandoned()
    match.refresh_from_db()
    assert (match.outcome, match.game.labels["outcome"]) == ("abandoned", "abandoned")
    assert 100 <= match.seconds < 160


def test_the_stream_of_a_game_that_is_over_gives_what_was_missed_and_ends(table):
    match, architect, builder = table
    for text in ("one", "two\n\ndata: three"):
        architect.say(text)
    architect.post("give-up")
    headers = {"Last-Event-ID": "1", "Accept": "text/event-stream"}
    text = b"".join(builder.client.get(match_url(match, "stream"), headers=headers)).decode()
    [data] = [json.loads(line[6:]) for line in text.splitlines() if line.startswith("data: ")]
    assert [step["event"]["text"] for step in data["steps"]] == ["two data: three"]
    assert (data["first"], data["ending"]["outcome"], "id: 2\n" in text) == (1, "gave_up", True)
    assert builder.client.get(match_url(match, "stream"), {"first": "-1"}).status_code == 400


def test_another_world_keeps_its_roles_its_start_and_its_fixed_target(project):
    [game] = make_cube_games(project, 1)
    match, architect, builder = sit_down(make_room(project, game.corpus, split="all"))
    architect.say("go")
    start, target = game.backdrop.start, game.target_world
    assert len(builder.view()["start"]) == len(start) > 0
    for cell in sorted(start.keys() - target.keys()):
        builder.step("pick", start[cell], cell)
    for cell in sorted(target.keys() - start.keys(), key=lambda cell: cell[1]):
        builder.step("place", target[cell], cell)
    match.refresh_from_db()
    said = match.game.version.events[0]
    assert (match.outcome, said.speaker, said.part) == ("finished", game.corpus.architect, "architect")
    assert match.game.backdrop == game.backdrop


def test_a_shape_is_the_same_turned_and_shifted_but_not_recoloured_or_raised():
    assert shape_of({tuple(cell): colour for colour, cell in TURNED}) == shape_of(HOOK)
    assert shape_of(HOOK | {(1, 1, 0): "red"}) != shape_of(HOOK)
    assert shape_of({(x, y + 1, z): colour for (x, y, z), colour in HOOK.items()}) != shape_of(HOOK)
