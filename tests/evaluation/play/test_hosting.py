"""What managers do with rooms, and what rooms mean to the rest of a project."""

import json

import msgspec
import pytest
from django.contrib.messages import get_messages
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.accounts.access import url
from annotator.errors import ConflictError
from annotator.site.rubric_form import rows_of
from evaluation.play.live.playing import changing, end
from evaluation.play.models import Room
from evaluation.protocol.game_questions import USUAL_QUESTIONS
from parser_worker.site.corpus_deletion import delete_corpus
from parser_worker.site.project_deletion import obstacles
from tests.factories import client_for, make_chat_games, make_cube_games, make_member, run_jobs
from tests.parser_worker.ml.chat.chat_server import server  # noqa: F401
from tests.play_factories import make_match, make_room, make_targets
from tests.room_players import Player, pair, towers

NUMBERS = {"repeats": 1, "seed": 1, "game_minutes": 20, "waiting_minutes": 10, "absence_seconds": 90}


def create(manager, corpus, **fields):
    given = {"name": "Ours", "cast": "people", "source": f"{corpus.pk}-all", **NUMBERS, **fields}
    return client_for(manager).post(url("new-room", manager.project), given)


def api(member, method, route, *ids, **body):
    address = url(route, member.project, *ids)
    if method == "get":
        return client_for(member).get(address)
    return getattr(client_for(member), method)(address, body, "application/json")


def post(member, route, *ids, **fields):
    return client_for(member).post(url(route, member.project, *ids), fields, follow=True)


def log(project):
    return list(project.audit_log.exclude(action="Signed in").order_by("pk").values_list("action", flat=True))


def test_the_form_offers_systems_only_for_the_worlds_that_they_know(manager):
    project = manager.project
    assert "There is nothing to build yet" in api(manager, "get", "new-room").text
    mdc, cubes = make_targets(project, towers(3)), make_cube_games(project)[0].corpus
    mdc.targets.filter(name="T1").update(split="train")
    make_chat_games(project)
    offers = {each.label: each.systems for each in api(manager, "get", "new-room").context["form"].offers.values()}
    assert list(offers) == [
        "MDC, test (2 targets)",
        "MDC, train (1 target)",
        "MDC, all (3 targets)",
        "Cubes (3 targets)",
    ]
    assert {"grounded", "literal"} <= set(offers["MDC, all (3 targets)"]) - set(offers["Cubes (3 targets)"])
    assert "cannot play in “Cubes”" in create(manager, cubes, cast="architect", architects="grounded").json()["message"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": " "}, "Name: This field is required."),
        ({"cast": "builder", "architects": "grounded"}, "Choose at least one Builder."),
        ({"targets": "T1\nnone"}, "“MDC” has no target called “none”."),
        ({"has_link": "on"}, "Games a person: Give a number"),
        ({"consent": "![a](https://example.org/a.png)"}, "cannot show pictures"),
        ({"has_link": "on", "games_each": 1, "redirect": "example.org"}, "Give a whole address"),
        ({"rows": '[{"id": "+1"}]'}, "Mend what is marked"),
    ],
)
def test_a_refused_form_names_the_cause_and_makes_nothing(manager, fields, cause):
    reply = create(manager, make_targets(manager.project), **fields)
    assert (reply.status_code, Room.objects.count(), log(manager.project)) == (400, 0, [])
    assert cause in reply.json()["message"]


@pytest.mark.parametrize(
    "fields",
    [
        {"cast": "people", "reply_seconds": 99},
        {"cast": "architect", "absence_seconds": ""},
        {"cast": "systems", "has_link": "on", "games_each": 0, "game_minutes": "", "consent": "![a](/a.png)"},
    ],
)
def test_what_was_typed_into_a_field_that_is_now_hidden_is_ignored(manager, fields):
    systems = {"architects": "grounded", "builders": "literal"}
    reply = create(manager, make_targets(manager.project), redirect="example.org", **systems, **fields)
    assert reply.status_code == 201, reply.text
    design = Room.objects.get().design
    assert (design.reply_seconds, design.absence_seconds, design.game_minutes) == (1, 90, 20)
    assert (design.games_each, design.consent, design.crowd) == (None, "", None)


def test_the_form_makes_a_crowd_room_with_a_chat_model_and_slows_its_rival(manager, server):  # noqa: F811
    corpus = make_targets(manager.project, [*towers(1), {(0, 1, 0): "mauve"}])
    chat = api(manager, "get", "new-room").context["form"].chats["architect"][0]
    fields = {each.html_name: each.value() or "" for each in chat} | {"architect-chat-0-model": "big-one"}
    rows = json.dumps(msgspec.to_builtins(rows_of(USUAL_QUESTIONS["architect"][:1])))
    fields |= {"cast": "architect", "architects": "grounded", "builders": "literal", "rows": rows}
    reply = create(manager, corpus, **fields, has_link="on", games_each=2, completion_code="D0NE")
    room = Room.objects.get()
    design = room.design
    assert ([each.name for each in design.architects], design.builders) == (["grounded", "big-one"], ())
    assert (design.reply_seconds, design.questions) == (8, USUAL_QUESTIONS["architect"][:1])
    assert "The room leaves out 1 target." in str(*get_messages(reply.wsgi_request))
    assert room.crowd_secret in client_for(manager).get(reply.json()["next"]).text
    reviewer = make_member(manager.project, "reviewer")
    assert [room.crowd_secret in api(reviewer, "get", route, room.pk).text for route in ("room", "api-room")] == [0, 0]
    post(manager, "room-codes", room.pk, completion_code="NEW")
    assert Room.objects.get().design.crowd.completion_code == "NEW"
    assert log(manager.project) == ["Created the room “Ours”", "Changed the completion codes of the room “Ours”"]


def test_two_systems_play_as_a_job_and_go_on_after_a_pause(manager):
    make_targets(manager.project, towers(2))
    design = {"architects": [{"name": "planner"}], "builders": [{"name": "literal"}]}
    pk = api(manager, "post", "api-rooms", name="Duel", corpus="mdc", design=design).json()["id"]
    assert "No worker is running" in api(manager, "get", "room", pk).text
    post(manager, "pool-state", pk, state="paused")
    assert [job.message for job in run_jobs()] == ["0 of 0 games finished."]
    api(manager, "patch", "api-room", pk, state="open")
    run_jobs()
    (row,) = api(manager, "get", "api-rooms").json()["results"]
    assert (row["played"], row["wanted"], row["outcomes"]) == (2, 2, {"finished": 2})
    game = api(manager, "get", "api-room-games", pk).json()["results"][0]
    assert url("game", manager.project, game["game"]) in api(manager, "get", "room", pk).text
    assert [api(manager, "get", route, pk).status_code for route in ("room-work", "api-room-visit")] == [404, 404]
    assert api(manager, "delete", "api-room", pk).status_code == 409


def test_stopping_excluding_and_closing_end_games_and_a_pause_does_not(manager):
    project = manager.project
    room = make_room(project, make_targets(project, towers(4)))
    players = [Player(room, make_member(project, "evaluator", name)) for name in ("=ann", "b", "c", "d", "e", "f")]
    matches = [pair(*players[n : n + 2])[0].match for n in (0, 2, 4)]
    post(manager, "pool-state", room.pk, state="paused")
    assert api(manager, "get", "api-room", room.pk).json()["under_way"] == 3
    assert "has been stopped" in post(manager, "room-stop", room.pk, 1).text
    assert "Give a reason" in post(manager, "room-exclusion", room.pk, 3, reason=" ").text
    assert api(manager, "post", "api-room-exclusion", room.pk, 3, reason="Rude").json()["status"] == "excluded"
    assert list(room.matches.order_by("number").values_list("outcome", flat=True)) == ["stopped", "stopped", ""]
    post(manager, "room-exclusion", room.pk, 3, reinstate="")
    with changing(matches[2]):
        matches[2].seconds = 90
        end(matches[2], "gave_up", "architect")
    assert api(manager, "post", "api-room-stop", room.pk, 3).status_code == 409
    post(manager, "pool-state", room.pk, state="open")
    last = pair(*players[:2])[0].match
    post(manager, "pool-state", room.pk, state="closed")
    last.refresh_from_db()
    assert (last.outcome, players[0].standing["ending"]) == ("stopped", "closed")
    people = api(manager, "get", "api-room-people", room.pk).json()["results"]
    assert [(each["games"], each["minutes_played"]) for each in people[4:]] == [(1, 1.5), (1, 1.5)]
    assert sum(each["gave_up"] for each in people) == 1
    assert "P1,'=ann," in api(manager, "get", "room-people-file", room.pk).text
    assert log(project)[1:4] == [
        "Stopped game 1 of the room “Room”",
        "Excluded player P3 from the room “Room”, through the API",
        "Let player P3 back into the room “Room”",
    ]


def test_a_failure_is_in_plain_view_and_more_games_take_no_more_queries(manager):
    room = make_room(manager.project, architects=["grounded"], repeats=9)
    client, counts = client_for(manager), []
    for _ in range(2):
        for _ in range(2):
            make_match(room, "grounded", make_member(manager.project, "evaluator"))
            match = make_match(room, "grounded", make_member(manager.project, "evaluator"))
            with changing(match):
                end(match, "system_failed", "architect", "<b>No memory</b>")
        with CaptureQueriesContext(connection) as queries:
            pages = [client.get(url(each, manager.project, room.pk)).text for each in ("room", "room-people")]
            client.get(url("rooms", manager.project))
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert "grounded failed in game 8. &lt;b&gt;No memory" in pages[0]
    assert "A system failed in 4." in client.get(url("home", manager.project)).text


def test_a_room_holds_its_corpus_and_its_project_until_it_is_deleted(manager):
    room = make_room(manager.project)
    Player(room).do("warmed", "start")
    with pytest.raises(ConflictError, match="The room “Room” uses its targets"):
        delete_corpus(member=manager, pk=room.source_id)
    assert "1 room" in obstacles(manager)[0]
    assert "has been deleted" in post(manager, "room-delete", room.pk).text
    assert log(manager.project) == ["Deleted the room “Room”"]
    delete_corpus(member=manager, pk=room.source_id)
    assert [job.state for job in run_jobs()] == ["done"]
