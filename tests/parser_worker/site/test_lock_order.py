"""A manager's sweeping changes wait for people's work that is in flight, or pass it by. Neither side fails."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.db import connection, transaction
from django.utils import timezone

from annotator.accounts.access import url
from annotator.accounts.models import User
from annotator.corpus.models import Demo, Game
from annotator.discourse.graphs import append_revision
from annotator.discourse.models import StoredGraph
from annotator.sdrt.graph import Graph
from annotator.site.sqlite3.base import _first_in_line
from annotator.world.game import Message
from evaluation.play.live.playing import changing, end, take_step
from evaluation.play.models import Match
from tests.factories import client_for, make_games, make_member
from tests.play_factories import make_match, make_room, make_targets
from tests.services import wait_for

pytestmark = pytest.mark.usefixtures("transactional_db")


def _someone_waits():
    if connection.vendor == "sqlite":
        return _first_in_line.locked()
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
        return cursor.fetchone()


@contextmanager
def interrupting(manager, route, **fields):
    """Gives a function that sends the manager's form, and returns once that waits for our locks or has ended."""
    client = client_for(manager)
    sent = []

    def post():
        try:
            return client.post(url(route, manager.project), fields)
        finally:
            connection.close()

    def interrupt():
        sent.append(threads.submit(post))
        wait_for(lambda: sent[0].done() or _someone_waits())

    with ThreadPoolExecutor(1) as threads:
        yield interrupt
    assert sent[0].result().status_code == 302


def _game_under_way(project, source):
    players = [make_member(project, "evaluator", name) for name in ("anna", "ben")]
    match = make_match(make_room(project, source), *players)
    take_step(seat=match.seats.get(role="architect"), event=Message("Architect", "Hello", "architect"), key="1")
    return match


def _end(match, interrupt):
    """As when a player's page says that they are there, and their partner has left."""
    with changing(match):
        match.seats.update(seen=timezone.now())
        interrupt()
        end(match, "left", "builder")


def test_a_player_is_erased_as_their_game_ends(manager):
    match = _game_under_way(manager.project, make_targets(manager.project))
    with interrupting(manager, "erase-person", name="anna") as interrupt:
        _end(match, interrupt)
    assert Match.objects.get().game == Game.objects.get()
    assert not User.objects.filter(username="anna").exists()


def test_the_demo_is_removed_as_a_game_in_it_ends(manager):
    source = make_targets(manager.project)
    source.demo = Demo.objects.create(project=manager.project)
    source.save()
    source.targets.update(demo=source.demo)
    match = _game_under_way(manager.project, source)
    with interrupting(manager, "remove-demo") as interrupt:
        _end(match, interrupt)
    assert [each.objects.count() for each in (Demo, Match, Game)] == [0, 0, 0]


def test_an_annotator_is_erased_as_their_edit_is_saved(manager):
    anna = make_member(manager.project, "annotator", "anna").user
    stored = StoredGraph(game=make_games(manager.project, 1)[0], source=StoredGraph.Source.PERSON, owner=anna)
    stored.graph = Graph(())
    stored.save()
    with interrupting(manager, "erase-person", name="anna") as interrupt, transaction.atomic():
        StoredGraph.objects.select_for_update().get()
        interrupt()
        append_revision(stored, stored.graph, key="1", author=anna, summary="")
    assert stored.revisions.get().author.username == f"erased:{anna.pk}"
