"""Live games, on real servers that are killed."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from benchmarks.players import OnlinePlayer
from tests.faults.installations import one_machine, team
from tests.services import wait_for

BEGIN = """
import json
from annotator.accounts.projects import first_project
from tests.factories import client_for, make_member
from tests.play_factories import make_match, make_room, match_url
project = first_project()
source = project.corpora.get(key=":demo")
people = [make_member(project, "evaluator") for _ in range(3)]
pair = make_match(make_room(project, source, name="Pair", split="demo"), *people[:2])
room = make_room(project, source, name="Solo", split="demo", architects=["grounded"], reply_seconds=2)
solo = make_match(room, "grounded", people[2])
cookies = [{name: each.value for name, each in client_for(person).cookies.items()} for person in people]
print(json.dumps(list(zip(cookies, map(match_url, [pair, pair, solo])))))
"""
CELLS = [[x, 1, z] for x in range(-3, 3) for z in range(3)]


@pytest.fixture(params=[one_machine, team])
def installation(request, tmp_path):
    with request.param(tmp_path) as started:
        yield started


def _spoken(player):
    return sum(event["kind"] == "message" for event in player.events)


def _kill_webs(webs):
    for web in webs:
        web.process.kill()
        web.process.wait()
        web.serve()


def _kill_database(database):
    database.kill()
    database.start()


def test_no_acknowledged_step_is_lost_and_the_games_go_on(installation):
    """In a team, the two partners are on different web processes."""
    webs = installation.webs
    seats = json.loads(webs[0].python(BEGIN))
    hosts = [webs[0], webs[-1], webs[0]]
    architect, builder, alone = (OnlinePlayer(web.port, *seat) for web, seat in zip(hosts, seats, strict=True))

    def sees_gaze():
        builder.look(45)
        return (architect.latest.get("pose") or {}).get("yaw") == 45

    wait_for(sees_gaze)
    cells = iter(CELLS)
    numbers = []

    def build():
        for _ in range(3):
            numbers.append(builder.send(kind="place", colour="red", cell=next(cells)))

    faults = [partial(_kill_webs, webs)]
    if installation.database:
        faults += [installation.broker.kill, partial(_kill_database, installation.database)]
    with ThreadPoolExecutor(2) as threads:
        for fault in faults:
            build()
            for future in [threads.submit(fault), threads.submit(build)]:
                future.result()
    last = architect.send(kind="message", text="still here")
    assert numbers == list(range(last))
    for player in (architect, builder):
        player.wait_until(lambda each: len(each.events) > last)
    assert architect.events == builder.events
    assert [event["cell"] for event in builder.events[:-1]] == CELLS[:last]
    assert architect.latest["ending"] is None

    alone.wait_until(_spoken)
    asked = alone.send(kind="message", text="where?")
    time.sleep(1)  # by when a worker holds the turn, and is waiting out the room's pace
    for worker in installation.workers:
        worker.kill()
        worker.wait()
    installation.workers = [host.start("worker") for host in installation.hosts]
    alone.wait_until(lambda each: len(each.events) > asked + 1)
    assert alone.events[asked + 1]["speaker"] == "Architect"
    for player in (architect, builder, alone):
        player.leave()
