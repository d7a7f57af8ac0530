"""An import is written where nobody sees it, and published at once."""

import re
import signal
from datetime import timedelta

import pytest
from django.utils import timezone
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.corpus.models import Game, GameVersion, Import, Target, WaitingVersion
from annotator.demo_games import demo_games
from annotator.discourse.editing import Edit, copy_graph, save_edit
from annotator.discourse.gold import gold_sets, reserved_games
from annotator.discourse.models import Repeat, StoredGraph
from annotator.errors import UserError
from annotator.formats.material import Material
from annotator.jobs.catalogue import StoppedError
from annotator.library import staging
from annotator.library.importing import store_material
from annotator.library.selectors import corpus_stats
from annotator.sdrt.gaps import find_gaps
from annotator.sdrt.graph import Graph, Link
from annotator.sdrt.patches import Patch
from annotator.world.game import Message
from parser_worker.site.demo import load_demo
from tests.corpus_files import MDC, MSDC, save
from tests.corpus_snapshots import contents, rows
from tests.factories import client_for, half_import, make_games, make_project
from tests.parser_worker.scenes import chain_graph, chat, import_dialogues
from tests.routes import project_addresses
from tests.server import Server

TABLES = (Import, Target, Game, GameVersion, WaitingVersion, StoredGraph, Repeat)
LONG_AGO = timezone.now() - timedelta(hours=1)
RANDOM_TOKEN = re.compile(rb'name="csrfmiddlewaretoken" value="\w+"')
EARLIER = Message("Builder", "zebra")


def all_rows():
    return {table: list(table._base_manager.order_by("pk").values()) for table in TABLES}


@pytest.fixture
def games(project):
    games = make_games(project, 2, "train")
    import_dialogues(project, "old.json", map(chain_graph, games))
    return games


@pytest.fixture
def material(games):
    """Every kind of change that an import can make. Whatever has a name or a text says "zebra"."""
    first, second = games
    rival = chain_graph(second)
    rival = replace(rival, graph=replace(rival.graph, links=(Link("u0", "u1", "Zebra", "imported"),)))
    chats = [("zebra.json", chat(f"zebra{n}")) for n in range(12)]
    return Material(
        logs={first.name: [EARLIER, *first.version.events], f"B9-A9-{first.target}-9": [EARLIER]},
        targets={"zebra": {(0, 1, 0): "red"}},
        splits={first.target.name: "val"},
        lexicons={"colors": ["zebra"]},
        dialogues=[("zebra.json", rival), ("zebra-dev.json", chain_graph(first)), *chats],
    )


def facts(project):
    targets = sorted(project.targets.values_list("name", "split"))
    return corpus_stats(project), contents(project), gold_sets(project), reserved_games(project), targets


def test_no_page_or_export_shows_an_import_that_is_half_written(manager, material):
    project, client = manager.project, client_for(manager)
    before = facts(project)
    half_import(project, material)
    assert all(all_rows().values())
    assert facts(project) == before
    ids = {table._base_manager.filter(brought_by__state="writing").earliest("pk").pk for table in (Game, StoredGraph)}
    addresses = project_addresses(project, {*ids, project.games.latest("pk").pk})
    addresses += [f"{url(route, project)}?q=zebr" for route in ("games", "api-games")]

    def showing():
        replies = {address: RANDOM_TOKEN.sub(b"", client.get(address).getvalue()) for address in addresses}
        return {address for address, reply in replies.items() if b"zebra" in reply.lower()}

    assert showing() == set()
    staging.publish(Import.objects.get(state="writing"))
    routes = ("games", "api-games", "api-export-graphs", "export-graphs", "choose-graphs")
    assert showing() > {url(route, project) for route in routes}


@pytest.mark.parametrize("error", [StoppedError, KeyboardInterrupt])
@pytest.mark.parametrize("moment", [("Anchoring and saving", 14), ("Finishing", 0)])
def test_an_import_that_is_stopped_leaves_no_row(project, material, moment, error):
    def stop(stage, done=0, total=None):
        if (stage, done) == moment:
            assert all_rows() != before[0]
            raise error

    before = all_rows(), rows()
    with pytest.raises(error):
        store_material(project=project, material=material, progress=stop)
    assert (all_rows(), rows()) == before


def test_a_killed_import_is_cleared_once_it_is_silent_or_by_the_next(project, material):
    before = all_rows()
    half_import(project, material)
    staging.tend_imports()
    assert all_rows() != before
    Import.objects.filter(state="writing").update(heartbeat=LONG_AGO)
    staging.tend_imports()
    assert all_rows() == before

    half_import(project, material)
    said = str(store_material(project=project, material=material))
    assert said.startswith("Imported 1 target, 1 split assignment, 1 keyword list, 13 games, 1 new version, 13 graphs")
    assert [table._base_manager.count() for table in TABLES] == [3, 3, 15, 16, 0, 15, 1]
    assert sorted(project.targets.values_list("split", flat=True)) == ["", "train", "val"]


def test_of_two_imports_at_once_the_slower_builds_on_the_other(project):
    ours = Material(dialogues=[("a.json", chat(n)) for n in range(12)])
    theirs = Material(dialogues=[("b.json", chat(n)) for n in (0, 11, 12)])
    waiting = [theirs]

    def meanwhile(stage, done=0, total=None):
        if done == 10 and waiting:
            assert Game._base_manager.count() > 0
            store_material(project=project, material=waiting.pop())

    assert str(store_material(project=project, material=ours, progress=meanwhile)).startswith("Imported 10 games")
    other = make_project()
    for material in (theirs, ours):
        store_material(project=other, material=material)
    assert (contents(project), Game._base_manager.count()) == (contents(other), 26)


def test_a_demo_that_is_loaded_meanwhile_keeps_its_names(project):
    material = Material(logs={demo_games()[0].name: [EARLIER]})
    with pytest.raises(UserError, match="belongs to the demo"):
        store_material(project=project, material=material, progress=lambda *_: load_demo(project))
    assert not project.games.real().exists()


def test_an_edit_made_while_graphs_are_reanchored_is_kept(manager, games, material, monkeypatch):
    own = copy_graph(member=manager, original=games[0].graphs.get())
    removed, *kept = own.graph.links
    switches = staging._switches

    def edited_after_computing(*arguments):
        yield from switches(*arguments)
        save_edit(member=manager, pk=own.pk, edit=Edit("k", 0, Patch(remove=Graph(links=(removed,))), "Removed"))

    monkeypatch.setattr(staging, "_switches", edited_after_computing)
    store_material(project=manager.project, material=material)
    own = StoredGraph.objects.get(pk=own.pk)
    assert (own.revision, list(own.graph.links), own.graph.units[0].events) == (2, kept, [1])


def test_after_a_kill_just_past_publishing_anchors_hold_and_a_worker_finishes(project, games):
    game = games[0]
    dialogue = chain_graph(game)
    rival = replace(dialogue, graph=replace(dialogue.graph, links=dialogue.graph.links[1:]))
    material = Material(logs={game.name: [EARLIER, *game.version.events]}, dialogues=[("new.json", rival)])
    staging.publish(half_import(project, material))

    def first_events():
        now = project.games.get(pk=game.pk)
        assert not any(find_gaps(stored.graph, now.version.events) for stored in now.graphs.all())
        return [stored.graph.units[0].events for stored in now.graphs.all()]

    assert first_events() == [[0], [0]]
    Import.objects.update(heartbeat=LONG_AGO)
    staging.tend_imports()
    assert first_events() == [[1], [1]]
    assert set(Import.objects.values_list("state", flat=True)) == {"done"}


KILLED = """
import os, signal
from pathlib import Path
from annotator.accounts.projects import first_project
from annotator.library.importing import import_files
def kill(stage, *_):
    if stage == "Finishing":
        os.kill(os.getpid(), signal.SIGKILL)
import_files(project=first_project(), files=[(Path({folder!r}), "corpus")], progress=kill)
"""
GAMES = "from annotator.corpus.models import Game; print(Game._base_manager.filter(demo=None).count())"


def test_a_backup_of_a_killed_import_restores_to_no_change_and_the_import_runs_again(tmp_path):
    first, second = Server(tmp_path / "first"), Server(tmp_path / "second")
    first.copy_used_home()
    folder = save(tmp_path / "corpus", MDC | MSDC)
    before = first.run("corpus_stats", "--json")
    assert first.start("shell", "-c", KILLED.format(folder=str(folder))).wait(120) == -signal.SIGKILL
    first.run("backup", tmp_path / "backup.zip")
    second.run("restore", tmp_path / "backup.zip")
    assert (second.run("corpus_stats", "--json"), second.python(GAMES)) == (before, "1")
    assert "1 game, 1 graph" in second.run("import_corpus", folder)
    assert second.python(GAMES) == "1"
