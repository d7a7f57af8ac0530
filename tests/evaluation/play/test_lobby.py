"""A player's way through a room: consent, waiting, questions and endings."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotator.accounts.access import url
from annotator.accounts.identity import erase
from annotator.accounts.projects import change_role
from annotator.assignments.pools import set_state
from annotator.jobs.models import Worker
from evaluation.play.hosting.running import exclude
from evaluation.play.live.playing import end_match
from evaluation.play.lobby.visitors import visit
from evaluation.play.lobby.waiting import act
from evaluation.play.models import Match, Seat, Visitor
from evaluation.protocol.game_questions import USUAL_QUESTIONS
from evaluation.studies.opening import warnings
from evaluation.studies.records import load_record
from tests.crowd_workers import EACH, ONE, codes_in
from tests.factories import make_games, make_member, make_project
from tests.play_factories import make_match, make_room, make_targets, match_url
from tests.room_players import Player, pair, towers
from tests.study_factories import GOOD_ACT, judge_all, make_builder_study, make_study, take

QUESTIONS = USUAL_QUESTIONS["architect"]
ANSWERS = {"clear": 4, "responsive": 2, "again": 5}


def room_of(project, targets=3, **design):
    return make_room(project, make_targets(project, towers(targets)), **design)


def with_systems(project, targets=3, **design):
    Worker.objects.get_or_create(name="test")
    return room_of(project, targets, architects=["grounded", "planner"], warm_up=False, **design)


def test_two_members_pass_every_stage_and_change_roles(project):
    room = room_of(project, consent="May **we**?", games_each=2, questions=USUAL_QUESTIONS["people"])
    ann, bob = Player(room), Player(room)
    assert ann.do("start")["stage"] == "welcome"
    assert "<strong>we</strong>" in ann.client.get(ann.page).text
    assert "only if you agree" in ann.client.post(ann.page, follow=True, headers={"Referer": ann.page}).text
    ann.client.post(ann.page, {"consent": "on"})
    assert (ann.do("start")["stage"], ann.do("warmed")["stage"], bob.do("agree")["stage"]) == (
        "warm_up",
        "ready",
        "warm_up",
    )
    assert "Game 1 of 2" in ann.client.get(ann.page).text
    assert "Waiting for a partner" in ann.client.post(ann.page, {"action": "start"}, follow=True).text
    architect, builder = pair(ann, bob)
    assert bob.client.get(bob.page).url == url("match", project, ann.match.pk)
    assert "Go back to it" in bob.client.get(url("home", project)).text
    first = builder.build()
    asking = ann.client.get(ann.page).url
    assert "The structure is complete" in ann.client.get(asking).text
    assert "Please answer this question" in ann.client.post(asking, {"q-understood": 3}).text
    ann.client.post(asking, {"q-understood": 3, "q-again": 5})
    ann.client.post(asking, {"q-understood": 1, "q-again": 1})  # from a second tab
    bob.client.post(asking, {"skip": ""})
    answers = first.seats.order_by("visitor__number").values_list("answers", flat=True)
    assert list(answers) == [{"understood": 3, "again": 5}, {}]
    assert pair(ann, bob) == (builder, architect)
    assert ann.match.goal != first.goal
    ann.give_up()
    assert ann.send(match_url(ann.match, "answers"), answers=None).json()["ending"] == "finished"
    assert "You played 2 games" in ann.client.get(ann.page).text


@pytest.mark.parametrize("how", ["away", "stop", "decline", "silent", "dead tab", "removed", "excluded", "playing"])
def test_nobody_is_paired_with_someone_who_has_gone(project, how):
    room = room_of(project, warm_up=False)
    gone, other = Player(room), Player(room)
    other.do("start")
    if how == "dead tab":  # it was heard from a moment ago, but not since the other came
        other.do("stop")
        gone.do("start")
        other.do("start")
    else:
        Visitor.objects.update(seen=None)
        assert gone.do("start")["stage"] == "waiting"
        Visitor.objects.filter(user=other.member.user).update(seen=timezone.now())
    own = Visitor.objects.filter(user=gone.member.user)
    if how in ("away", "stop", "decline"):
        gone.do(how)
    elif how == "silent":
        own.update(seen=F("seen") - timedelta(seconds=6))
        Visitor.objects.update(waiting_since=F("waiting_since") - timedelta(seconds=9))
    elif how == "removed":
        make_member(project, "manager")
        change_role(member=gone.member, role=None)
    elif how == "excluded":
        exclude(visitor=own.get(), reason="Rude")
    elif how == "playing":
        second = make_room(project, room.source, warm_up=False)
        pair(Player(second, gone.member), Player(second))
        own.update(seen=timezone.now())
        assert gone.standing["stage"] == "playing"
    assert other.do("wait")["stage"] == "waiting"
    assert not room.matches.exists()
    if how in ("away", "silent", "dead tab"):
        assert "playing" in (gone.do("wait")["stage"], other.do("wait")["stage"])
    if how == "stop":
        assert gone.do("wait")["stage"] == "ready"


def test_a_race_in_two_rooms_deals_each_person_one_game(transactional_db):
    project = make_project("main")
    source = make_targets(project, towers(8))
    rooms = [make_room(project, source, warm_up=False) for _ in range(2)]
    members = [make_member(project, "evaluator") for _ in range(4)]
    tabs = [(member, room) for member in members for room in (*rooms, rooms[0])]
    barrier = Barrier(len(tabs))

    def wait(member, room):
        try:
            for action in ("start", "wait", "wait", "wait"):
                barrier.wait(60)
                act(visitor=visit(member, room.pk), action=action)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(tabs)) as threads:
        list(threads.map(wait, *zip(*tabs, strict=True)))
    assert sorted(Seat.objects.values_list("visitor__user", flat=True)) == [member.user_id for member in members]
    assert Visitor.objects.count() == 8


def test_a_target_is_met_once_in_all_rooms_and_not_after_a_study_has_shown_it(project):
    Worker.objects.create(name="test")
    study = make_study(project, count=1, games=2)
    member = make_member(project, "evaluator")
    shown = take(study, member).assignment.item.game.target
    rooms = [make_room(project, shown.corpus, architects=["planner"], warm_up=False, repeats=5) for _ in range(2)]
    first, second = (Player(room, member) for room in rooms)
    first.do("start")
    assert first.match.goal.target != shown
    end_match(match=first.match, outcome="stopped")
    assert (first.do("start")["ending"], second.do("start")["ending"]) == ("done", "done")


def test_no_page_or_reply_names_a_system_or_a_target_and_a_failure_is_asked_about(project):
    room = with_systems(project, questions=QUESTIONS, instructions="Be kind.", games_each=1)
    project.targets.update(name=F("pk"), own_name="zebra-target")
    player, sent = Player(room), []

    def look():
        sent.extend(player.client.get(each, follow=True).text for each in (player.page, url("home", project)))
        sent.append(str(player.standing))

    for action in ("warmed", "agree", "start"):
        player.do(action)
        look()
    match = player.match
    Match.objects.filter(pk=match.pk).update(failure="zebra-failure")
    end_match(match=match, outcome="system_failed", by="architect")
    look()
    assert "has failed. That is not your fault" in sent[-3]
    for wrong, cause in [({"clear": 4}, "Please answer"), (ANSWERS | {"clear": 9}, "valid choice"), ({"x": 1}, "“x”")]:
        assert cause in player.send(match_url(match, "answers"), answers=wrong).json()["error"]["message"]
    player.send(match_url(match, "answers"), answers=ANSWERS)
    look()
    assert match.seats.get(role="builder").answers == ANSWERS
    assert [word for word in ("grounded", "planner", "zebra") if word in " ".join(sent)] == []
    assert Player(room).send(match_url(match, "answers"), answers=None).status_code == 404
    erase(user=player.member.user, by=make_member(project, "manager").user)
    assert match.seats.get(role="builder").answers is None


def test_without_a_worker_people_wait_and_no_game_begins(project):
    player = Player(room_of(project, builders=["literal"]))
    assert player.do("start")["stage"] == "waiting"  # an Architect needs no warm-up
    Worker.objects.create(name="test")
    assert player.do("wait")["stage"] == "playing"


def test_a_request_that_deals_nothing_reads_the_rooms_games_before_it_takes_the_lock(project):
    player = Player(room_of(project, warm_up=False))
    player.do("start")
    with CaptureQueriesContext(connection) as queries:
        player.do("wait")
    statements = [each["sql"] or "" for each in queries]  # PostgreSQL's prepared reads have none
    lock = next(n for n, sql in enumerate(statements) if sql.startswith("SAVEPOINT"))
    assert ['"play_goal"."shape"' in " ".join(part) for part in (statements[:lock], statements[lock:])] == [True, False]


@pytest.mark.parametrize(("role", "section"), [("evaluator", "Home"), ("reviewer", "Play")])
def test_the_top_bar_marks_a_game_as_play_for_those_who_have_that_section(project, role, section):
    player = Player(with_systems(project), make_member(project, role))
    page = player.client.get(player.do("start")["page"]).text
    assert re.findall(r'aria-current="page">(\w+)', page) == [section]


def wait_in_vain(worker):
    worker.do("agree", "warmed", "start")
    Visitor.objects.filter(waiting_since__isnull=False).update(spell=595, seen=F("seen") - timedelta(seconds=6))
    return worker.do("wait")


def told(worker):
    return worker.standing["ending"], *codes_in(worker.client.get(worker.page))


def test_each_ending_of_a_crowd_worker_has_its_own_code(project):
    room = room_of(project, 2, crowd=EACH, consent="May we?", games_each=1)
    ann, bob, cy, di = (Player(room, guest=name) for name in ("ann", "bob", "cy", "di"))
    assert (ann.arrival.url, told(ann)) == (ann.page, (None,))
    di.client.post(di.page, {"decline": ""})
    assert told(di) == ("declined", "N0THANKS")
    assert wait_in_vain(ann)["outcome"] == "out_of_work"
    assert (ann.do("wait")["stage"], told(ann)) == ("ended", ("unmatched", "RAN0UT"))
    assert room.visitors.get(user__crowd_id="ann").waited == pytest.approx(6, abs=5)
    bob.do("agree")
    architect, _ = pair(ann, bob)
    end_match(match=ann.match, outcome="left", by="builder")
    assert (told(architect), architect.standing["played"]) == ((None,), 0)
    pair(ann, bob)[1].build()
    assert told(ann) == told(bob) == ("finished", "FIN1SHED")
    exclude(visitor=room.visitors.get(user__crowd_id="bob"), reason="Rude")
    assert told(bob) == ("excluded", "EXCL0")
    set_state(pool=room, state="paused")
    assert told(cy) == ("paused",)
    set_state(pool=room, state="closed")
    assert (told(cy), told(ann)) == (("closed", "RAN0UT"), ("finished", "FIN1SHED"))
    late = Player(room, guest="late").arrival
    assert ("This room is closed" in late.text, codes_in(late)) == (True, ["RAN0UT"])


def test_one_code_goes_to_whoever_played_or_waited(project):
    room = room_of(project, crowd=ONE)
    waiter, idler = Player(room, guest="a"), Player(room, guest="b")
    wait_in_vain(waiter)
    set_state(pool=room, state="closed")
    assert (told(waiter), told(idler)) == (("closed", "FIN1SHED"), ("closed",))


def test_a_link_opens_only_its_own_room_and_leads_a_signed_out_worker_back(project):
    first = with_systems(project, crowd=EACH)
    second, members = make_room(project, first.source, crowd=EACH), make_room(project, first.source)
    owner = Player(first, guest="w1")
    owner.do("start")
    namesake = Player(second, guest="w1")
    closed = (owner.page, url("match", project, owner.match.pk), url("room-work", project, members.pk))
    assert {namesake.client.get(each).status_code for each in closed} == {404}
    assert (namesake.standing["ending"], namesake.standing["match"]) == ("elsewhere", None)
    assert Player(first).client.get(owner.page).status_code == 404
    owner.client.post("/sign-out/")
    assert owner.client.get(f"/sign-in/?next={owner.page}").url == f"/crowd/{first.crowd_secret}/?participant=w1"
    assert "Open your link again" in Client().get(owner.page, follow=True).text


def test_a_game_in_another_room_is_named_and_not_passed_off_as_this_rooms(project):
    first = with_systems(project)
    ann = Player(first)
    game = ann.do("start")["page"]
    page = ann.client.get(url("room-work", project, make_room(project, first.source, name="Second").pk)).text
    assert "You are in another game" in page
    assert f'href="{game}"' in page


def test_a_study_that_hides_a_target_knows_who_has_played_on_it(project):
    [game] = make_games(project, 1)
    ann, bob, never = (make_member(project, "evaluator") for _ in range(3))
    draft = make_builder_study(project, games=0, count=1, opened=False)
    assert not [text for text in warnings(draft) if "shown the targets" in text]
    end_match(match=make_match(make_room(project, game.corpus), ann, bob), outcome="gave_up")
    assert any("2 of the evaluators have been shown the targets of 1 of" in text for text in warnings(draft))
    study = make_builder_study(project, games=0, count=1, evaluators=2)
    for member in (bob, never):
        judge_all(study, member, lambda _: GOOD_ACT)
    assert [each.knew_target for each in load_record(study).judgments] == [True, False]
