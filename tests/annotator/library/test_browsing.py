from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.corpus.models import GameVersion
from annotator.corpus.selectors import search_games
from annotator.formats.material import Material
from annotator.library.importing import store_material
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.segmentation import units_from_events
from annotator.world.game import Message
from parser_worker.registry import DEFAULT_PARSER
from tests.factories import CHAT, chat_entry, client_for, make_games, store_entries

LOGS = {
    "B1-A1-C1-1": [Message("Architect", "Ein GRÜNER <b>Turm</b>")],
    "B1-A1-C2-1": [Message("Architect", "100% sure"), Message("Builder", "fine"), Message("Architect", "It’s  good")],
}


@pytest.fixture
def browser(manager):
    graph = Dialogue("C2-B1-A1", Graph(units_from_events(LOGS["B1-A1-C2-1"])))
    material = Material(logs=LOGS, splits={"C1": "val"}, dialogues=[("graphs.json", graph)])
    store_material(project=manager.project, material=material)
    return client_for(manager)


@pytest.mark.parametrize(
    ("query", "targets"),
    [
        ({}, ["C1", "C2"]),
        ({"q": "grüner"}, ["C1"]),
        ({"q": "%"}, ["C2"]),
        ({"q": "gru\u0308ner"}, ["C1"]),
        ({"q": "turm  ein"}, ["C1"]),
        ({"q": "turm sure"}, []),
        ({"q": "good fine c2-b1"}, ["C2"]),
        ({"q": "it's"}, ["C2"]),
        ({"q": "“it’s good”"}, ["C2"]),
        ({"q": '"good it\'s"'}, []),
        ({"q": '"sure fine"'}, []),
        ({"q": '"sure'}, ["C2"]),
        ({"q": '""'}, []),
        ({"q": " ".join(map(chr, range(0x4E00, 0x4E00 + 250)))}, []),
        ({"q": "c2-b1"}, ["C2"]),
        ({"split": "val"}, ["C1"]),
        ({"split": "none"}, ["C2"]),
        ({"target": "c2"}, ["C2"]),
        ({"shortest": 2}, ["C2"]),
        ({"longest": 2}, ["C1"]),
        ({"graph": "true"}, ["C2"]),
        ({"graph": "false"}, ["C1"]),
        ({"order": "longest"}, ["C2", "C1"]),
        ({"split": "val", "graph": "true"}, []),
    ],
)
def test_the_page_and_the_api_find_the_same_games(browser, query, targets):
    assert [row["target"] for row in browser.get("/api/v1/projects/main/games/", query).json()["results"]] == targets
    assert [game.target.name for game in browser.get("/p/main/games/", query).context["page"]] == targets


def test_a_match_is_shown_as_text_and_links_to_its_moment(browser):
    page = browser.get("/p/main/games/", {"q": "turm"}).text
    assert "&lt;b&gt;<mark>Turm</mark>&lt;/b&gt;" in page
    assert "/#step=1" in page


def test_the_message_with_the_most_words_is_shown_in_its_own_spelling(browser):
    page = browser.get("/p/main/games/", {"q": "good fine it's"}).text
    assert "<mark>It’s</mark> <mark>good</mark>" in page
    assert "<mark>fine</mark>" in page
    assert "/#step=3" in page


def test_chat_that_was_stored_with_its_own_apostrophes_is_found_after_migrating(browser, project):
    GameVersion.objects.filter(messages=3).update(chat="100% sure\nfine\nit’s  good")
    assert not search_games(project, q="it's")
    import_module("annotator.corpus.migrations.0002_searchable_chat").respell(
        apps, SimpleNamespace(connection=connection)
    )
    assert search_games(project, q='"it\'s good"').count() == 1


def test_a_bad_filter_is_named(browser):
    assert browser.get("/api/v1/projects/main/games/?shortest=x").json()["error"]["message"].startswith("shortest:")
    assert "Enter a whole number" in browser.get("/p/main/games/?shortest=x").text


def test_the_list_takes_no_query_a_game(browser, project, django_assert_max_num_queries):
    make_games(project, 20)
    with django_assert_max_num_queries(11):
        assert len(browser.get("/p/main/games/?q=the").context["rows"]) == 20


def test_a_label_may_be_called_items(manager):
    store_entries(manager.project, CHAT, [replace(chat_entry("one"), labels={"items": "three"})])
    client, game = client_for(manager), manager.project.games.get()
    assert "items: three" in client.get(url("games", manager.project)).text
    assert "<bdi>items</bdi>: <bdi>three</bdi>" in client.get(url("game", manager.project, game.pk)).text


def test_a_failed_parse_leaves_the_games_page_once_another_has_begun(manager):
    """The page shows the new graph only when every job on it has succeeded."""
    project, client = manager.project, client_for(manager)
    [game] = make_games(project, 1)

    def parse():
        return client.post(url("parse-game", project, game.pk), {"model": DEFAULT_PARSER})

    def states():
        return [job["state"] for job in client.get(url("game", project, game.pk)).context["jobs"]]

    parse()
    project.jobs.update(state="failed")
    assert states() == ["failed"]
    parse()
    assert states() == ["queued"]
    project.jobs.filter(state="queued").update(state="done")
    assert states() == []
