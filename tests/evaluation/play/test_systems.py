"""Systems' turns: opposite a person, and with each other."""

import json
import time
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from annotator.assignments.models import Pool
from annotator.assignments.pools import set_state
from annotator.errors import UserError
from annotator.predictors import MODELS, Run
from annotator.world.acting import Act
from annotator.world.game import Message, Place, Pose
from evaluation.play.live.playing import end_match, take_step
from evaluation.play.live.presence import note_presence
from evaluation.play.models import Match
from evaluation.play.systems import referee
from evaluation.play.systems.referee import claim, take_turn
from evaluation.play.systems.replying import room_pace
from evaluation.play.systems.tournaments import start_tournament
from evaluation.protocol.chat import Chat
from evaluation.protocol.design import Design, Sampling, StudyFile
from evaluation.protocol.rooms import Entrant
from evaluation.protocol.system_turns import moment_for, pace_of
from evaluation.studies.contents import create_study
from evaluation.studies.opening import warnings
from tests.factories import client_for, make_cube_games, make_member, make_project, run_jobs
from tests.parser_worker.ml.chat.chat_server import error, prompt_of, reply, server  # noqa: F401
from tests.play_factories import HOOK, make_match, make_room, make_targets, match_url

CHATTY = Entrant("secret-llm", Chat(model="stand-in"))
ROW = {(x, 1, 0): "green" for x in range(3)}


def with_system(project, role, system, **design):
    room = make_room(project, **{f"{role}s": [system], "reply_seconds": 0} | design)
    person = make_member(project, "evaluator")
    name = getattr(system, "name", system)
    match = make_match(room, *((name, person) if role == "architect" else (person, name)))
    return match, match.seats.exclude(visitor=None).get()


def claimed(match):
    assert Match.objects.filter(pk=match.pk).exclude(due=None).update(due=timezone.now())
    return claim(match.pk)


def answer(match):
    take_turn(match.pk, claimed(match))
    match.refresh_from_db()


def say(seat, text):
    take_step(seat=seat, event=Message(seat.role.title(), text), key=text)


def test_an_architect_opens_nudges_twice_and_is_never_named(project):
    match, seat = with_system(project, "architect", "grounded")
    for _ in range(3):
        answer(match)
    assert ([event.part for event in match.events()], match.due) == (["architect"] * 3, None)
    take_step(seat=seat, event=Place("red", (0, 1, 0)), key="k")
    answer(match)
    assert (match.length, len(match.seats.get(visitor=None).thinking)) == (5, 4)
    member = project.members.get(user=seat.visitor.user)
    assert b"grounded" not in client_for(member).get(match_url(match)).content


def test_an_architect_opens_as_soon_as_it_knows_where_its_builder_stands(project):
    match, seat = with_system(project, "architect", "planner")
    assert match.due > match.began + timedelta(seconds=10)
    Match.objects.update(due=timezone.now() + timedelta(hours=1))
    pose = Pose(7, 1, 0, 90, 30)
    note_presence(seat=seat, pose=pose)
    take_turn(match.pk, claim(match.pk))
    assert [event.pose for event in match.events()] == [pose]


def test_a_system_whose_turn_no_worker_takes_has_lost_touch_and_then_left(project):
    match, seat = with_system(project, "builder", "literal")
    client = client_for(project.members.get(user=seat.visitor.user))
    say(seat, "begin")
    for seconds, outcome in ((20, ""), (100, "left")):
        then = timezone.now() - timedelta(seconds=seconds)
        Match.objects.update(due=then)
        match.seats.update(since=then, seen=timezone.now())
        assert not client.get(match_url(match)).json()["update"]["partner_here"]
        note_presence(seat=seat)
        assert seat.match.outcome == outcome


def test_the_referee_outlives_any_error(monkeypatch):
    errors = iter([RuntimeError("can't start new thread"), KeyboardInterrupt()])

    def look(_):
        raise next(errors)

    monkeypatch.setattr(referee.Referee, "look", look)
    monkeypatch.setattr(referee, "close_old_connections", lambda: None)
    monkeypatch.setattr(referee, "_RETRY_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        referee.keep_refereeing()


def test_a_turn_is_claimed_once_and_a_reply_to_what_has_passed_is_dropped(project):
    match, seat = with_system(project, "architect", "planner")
    token = claimed(match)
    assert (bool(token), claim(match.pk)) == (True, "")
    say(seat, "hello")
    take_turn(match.pk, token)
    assert [event.text for event in match.events()] == ["hello"]


def test_a_chat_builder_never_sees_the_target_and_makes_only_possible_moves(project, server):  # noqa: F811
    match, seat = with_system(project, "builder", CHATTY)
    assert (match.due, match.pose) == (None, Pose(0.5, 1, -6.5, 0, 15))
    prompts = []
    moves = iter(["place red 0 5 0", "place red 0 1 0, place red 0 2 0, place blue 1 1 0, place blue 2 1 0"])
    server.behave = lambda request: prompts.append(prompt_of(request)) or reply(next(moves))
    say(seat, "begin")
    answer(match)
    assert match.events()[-1].text == "(No reply. Try something else.)"
    say(seat, "the rest")
    answer(match)
    system = match.seats.get(visitor=None)
    assert (match.outcome, match.world, system.impossible) == ("finished", HOOK, 1)
    assert (system.usage["input"] > 0, system.provenance["model"]) == (True, "stand-in")
    assert "begin" in prompts[0]
    assert moment_for("builder", match.events(), HOOK, match.goal.backdrop, None).target == {}


def test_a_system_that_fails_ends_the_game_as_late_as_a_reply_would_come(project, server):  # noqa: F811
    match, seat = with_system(project, "architect", CHATTY, reply_seconds=0.3)
    server.behave = lambda request: error(401, "The key is wrong")
    began = time.monotonic()
    answer(match)
    assert time.monotonic() - began >= 0.3
    assert (match.outcome, match.ended_by, "401" in match.failure) == ("system_failed", "architect", True)
    sent = client_for(project.members.get(user=seat.visitor.user)).get(match_url(match))
    assert "has failed" in sent.json()["update"]["ending"]["words"]
    assert b"401" not in sent.content


def test_a_malformed_move_is_the_systems_failure_and_is_not_asked_for_again(project, monkeypatch):
    monkeypatch.setattr(type(MODELS.in_use(project.pk, "literal").load(Run())), "act", lambda *_: Act(("red",)))
    match, seat = with_system(project, "builder", "literal")
    say(seat, "begin")
    answer(match)
    assert (match.outcome, match.due, "moves[0]" in match.failure) == ("system_failed", None, True)


def test_every_reply_is_held_for_as_long_as_the_slowest_system_usually_takes(project):
    assert pace_of(1, [[0.1] * 20, [4] * 19 + [60], []]) == 4
    room = make_room(project, architects=["planner", "grounded"], reply_seconds=0.5)
    assert room_pace(room) == 0.5
    make_match(room, "grounded", make_member(project, "evaluator")).seats.filter(visitor=None).update(thinking=[3])
    assert room_pace(room) == 3


def test_a_system_is_refused_in_a_role_or_a_world_that_it_does_not_know(project):
    source = make_targets(project)
    with pytest.raises(UserError, match="There is no builder 'grounded'"):
        make_room(project, source, builders=["grounded"])
    [game] = make_cube_games(project, 1)
    with pytest.raises(UserError, match=r"grounded cannot play in .*: it knows only a world of"):
        make_room(project, game.corpus, architects=["grounded"], split="all")
    with pytest.raises(UserError, match="has no target that can be built in the val split"):
        make_room(project, source, split="val")


def test_a_job_plays_each_pair_on_each_target_and_goes_on_after_a_pause(project):
    source = make_targets(project, [HOOK, ROW])
    room = make_room(project, source, architects=["planner", "grounded"], builders=["literal"], repeats=2)
    set_state(pool=room, state=Pool.State.PAUSED)
    start_tournament(room=room, by=None)
    assert [job.message for job in run_jobs()] == ["0 of 0 games finished."]
    set_state(pool=room, state=Pool.State.OPEN)
    for _ in range(2):
        assert start_tournament(room=room, by=None) == start_tournament(room=room, by=None)
        assert run_jobs()[-1].message == "8 of 8 games finished."
    games = [match.game for match in room.matches.all()]
    assert sorted(game.labels["architect"] for game in games) == ["grounded"] * 4 + ["planner"] * 4
    assert {game.version.places >= 3 for game in games} == {True}


def test_systems_that_get_nowhere_run_out_of_turns_and_one_that_keeps_failing_stops_the_job(project, server):  # noqa: F811
    source = make_targets(project)
    server.behave = lambda request: reply("lovely weather")
    room = make_room(project, source, architects=[CHATTY], builders=["literal"])
    start_tournament(room=room, by=None)
    run_jobs()
    assert (room.matches.get().outcome, room.matches.get().length) == ("out_of_turns", 21)
    server.behave = lambda request: error(401, "The key is wrong")
    room = make_room(project, source, architects=[CHATTY], builders=["literal"], repeats=9)
    start_tournament(room=room, by=None)
    assert run_jobs()[-1].message.startswith("5 games in a row failed.")
    assert list(room.matches.values_list("outcome", flat=True)) == ["system_failed"] * 5


def test_the_play_command_writes_a_corpus_that_another_project_imports(project, tmp_path):
    make_targets(project, [HOOK, ROW])
    make_cube_games(project, 1, split="test")
    out = StringIO()
    file = tmp_path / "games.zip"
    systems = ["--architect", "grounded", "--builder", "literal", "--project", project.slug]
    call_command("play", *systems, "--split", "test", "-o", file, "--json", stdout=out)
    told = json.loads(out.getvalue())
    assert (told["games"], told["finished"], project.pools.count()) == (2, 2, 0)
    other = make_project()
    call_command("import_corpus", file, "--project", other.slug, stdout=out)
    game = other.games.get(dialogue_id="game-T1")
    assert (game.target_world, game.labels["outcome"], game.split) == (HOOK, "finished", "")
    assert all(event.pose and event.time is not None for event in game.version.events)
    with pytest.raises(CommandError, match="no target that can be built in the val split"):
        call_command("play", *systems, "--split", "val", "-o", file)


@pytest.mark.parametrize(("role", "warned"), [("architect", 1), ("builder", 0)])
def test_a_study_warns_that_it_would_call_a_systems_turn_human(project, role, warned):
    match, seat = with_system(project, "architect", "planner")
    answer(match)
    take_step(seat=seat, event=Place("red", (0, 1, 0)), key="k")
    end_match(match=match, outcome="gave_up")
    design = Design(Sampling("all", 1, corpus="Room", role=role))
    study = create_study(project=project, file=StudyFile(name="After", seed=1, design=design))
    assert sum("In 1 of the scenarios, the real turn was a system's" in each for each in warnings(study)) == warned
