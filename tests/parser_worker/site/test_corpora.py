"""Browsing, renaming and deleting corpora."""

import io
import json

import pytest
from django.core.management import call_command

from annotator.corpus.models import Corpus, Game, GameVersion, Import, Target
from annotator.discourse.models import Comment, StoredGraph
from annotator.formats.material import Material
from annotator.jobs.models import Result
from annotator.library import staging
from annotator.library.tasks import queue_upload
from parser_worker.site.demo import load_demo
from parser_worker.site.project_deletion import obstacles
from tests.annotator.discourse.campaigns import scenes
from tests.factories import (
    CUBES,
    client_for,
    cube_entry,
    half_import,
    make_chat_games,
    make_cube_games,
    make_games,
    make_project,
    run_jobs,
)
from tests.parser_worker.scenes import as_upload, chain_graph, import_dialogues
from tests.study_factories import make_study

API = "/api/v1/projects/main"


@pytest.fixture
def client(manager):
    make_games(manager.project, 1, "val")
    make_chat_games(manager.project, 2, "val")
    make_chat_games(manager.project, 1)
    make_cube_games(manager.project, 2, "test")
    return client_for(manager)


def last_entry(project):
    return project.audit_log.latest("pk").action


@pytest.mark.parametrize(
    ("query", "corpora"),
    [
        ({"split": "val"}, ["MDC", "Visites", "Visites"]),
        ({"corpus": "visites", "split": "val"}, ["Visites", "Visites"]),
        ({"corpus": "Visites", "split": "none"}, ["Visites"]),
        ({"corpus": "Cubes"}, ["Cubes", "Cubes"]),
        ({"corpus": "Cubes", "split": "val"}, []),
    ],
)
def test_games_and_counts_go_by_corpus_and_split(client, query, corpora):
    assert [row["corpus"] for row in client.get(f"{API}/games/", query).json()["results"]] == corpora
    assert [game.corpus.name for game in client.get("/p/main/games/", query).context["page"]] == corpora
    counts, said = client.get(f"{API}/corpus/", query).json(), io.StringIO()
    call_command("corpus_stats", json=True, stdout=said, **query)
    assert (counts["games"], json.loads(said.getvalue())) == (len(corpora), counts)


def test_an_unknown_corpus_is_refused_with_those_that_there_are(client):
    assert "It has “Cubes”, “MDC” and “Visites”" in client.get(f"{API}/games/?corpus=x").json()["error"]["message"]
    assert "no corpus called “x”" in client.get("/p/main/games/?corpus=x").text


def test_the_list_of_games_shows_what_its_corpus_has(client):
    chat, cubes = (client.get("/p/main/games/", {"corpus": name}).text for name in ("Visites", "Cubes"))
    assert [word in chat for word in ("Guide", "Moves", ">Target<", "Labels", "Architect")] == [True] + [False] * 4
    assert all(words in cubes for words in ("Instructor", "Moves", ">Target<", "instruction: unclear"))
    row = client.get(f"{API}/games/", {"corpus": "Cubes"}).json()["results"][0]
    assert (row["split"], set(row["labels"])) == ("test", {"instruction"})


def test_each_corpus_is_described(client):
    cubes, mdc, chat = client.get(f"{API}/corpora/").json()["results"]
    assert (cubes["world"]["high"], cubes["counts"]["targets"], cubes["counts"]["places"]) == ([15, 15, 15], 2, 6)
    assert (chat["world"], chat["roles"]["architect"], chat["splits"]) == (None, "Guide", {"val": 2, "none": 1})
    assert (mdc["name"], mdc["splits"], chat["counts"]["architect_messages"]) == ("MDC", {"val": 1}, 9)
    page = client.get("/p/main/corpora/").text
    assert all(words in page for words in ("16 × 16 blocks", "It is only chat", "Invented for tests."))


def test_renaming_is_checked_and_audited_and_forgets_stored_results(client, project):
    corpus = project.corpora.get(name="Cubes")
    result = project.results.create(key="key")
    for name, status in (("mdc", 409), (" \u200b", 400), ("x" * 101, 400)):
        assert client.patch(f"{API}/corpora/{corpus.pk}/", {"name": name}, "application/json").status_code == status
    assert client.patch(f"{API}/corpora/{corpus.pk}/", {"name": "Dés"}, "application/json").json()["name"] == "Dés"
    assert last_entry(project) == "Renamed the corpus “Cubes” to “Dés”, through the API"
    assert not Result.objects.filter(pk=result.pk, withdrawn=False).exists()
    page = client.post(f"/p/main/corpora/{corpus.pk}/rename/", {"name": "<b>a&b</b>"}, follow=True).text
    assert ("<b>a&b" in page, "corpus=%3Cb%3Ea%26b%3C%2Fb%3E" in page) == (False, True)
    assert last_entry(project) == "Renamed the corpus “Dés” to “<b>a&b</b>”"


def test_a_deleted_corpus_goes_at_once_and_can_be_imported_again_before_it_is_cleared(client, project):
    corpus, result = project.corpora.get(name="Cubes"), project.results.create(key="key")
    import_dialogues(project, "gold.json", [chain_graph(corpus.games.first())])
    writing = half_import(project, Material(corpora={CUBES.key: CUBES}, games=[cube_entry("late")]))
    assert "Its 2 games will go" in client.get(f"/p/main/corpora/{corpus.pk}/delete/").text
    client.post(f"/p/main/corpora/{corpus.pk}/delete/")
    assert last_entry(project) == "Deleted the corpus “Cubes”"
    assert [client.get(f"{API}/corpus/").json()[name] for name in ("games", "targets", "graphs")] == [4, 1, 0]
    assert not Result.objects.filter(pk=result.pk, withdrawn=False).exists()
    with pytest.raises(staging.OvertakenError):
        staging.keep_alive(writing)
    make_cube_games(project, 1)
    assert [job.state for job in run_jobs()] == ["done"]
    tables = (Corpus, Game, GameVersion, Target, StoredGraph)
    assert [table._base_manager.count() for table in tables] == [3, 5, 5, 2, 0]


def test_a_project_whose_corpora_were_deleted_is_empty(client, manager, project):
    make_project().members.create(user=manager.user, role="manager")
    assert "3 corpora" in obstacles(manager)[0]
    for corpus in project.corpora.all():
        assert client.delete(f"{API}/corpora/{corpus.pk}/").status_code == 204
    run_jobs()
    assert (obstacles(manager), Import.objects.count()) == ([], 0)


def test_a_corpus_stays_while_work_depends_on_it_and_the_message_names_the_work(manager, project):
    client = client_for(manager)
    study = make_study(project, count=1, games=2, opened=False)
    game, other = study.items.get().game, make_chat_games(project, 1)[0]
    campaign = scenes.make_campaign(manager, scenes.make_team(project, "ann", "bob"), dialogues=[game.name])
    import_dialogues(project, "gold.json", [chain_graph(game)])
    imported = game.graphs.get(source="import")
    Comment.objects.create(graph=imported, key="key", author=manager.user, target="u1", text="Look again.")
    queue_upload(member=manager, files=[as_upload([chain_graph(other)])], strict=False)
    reply = client.delete(f"{API}/corpora/{game.corpus_id}/")
    named = (f"study “{study}”", f"campaign “{campaign}”", f"1 game: “{game}”", "The job “Import")
    assert (reply.status_code, [each in reply.json()["error"]["message"] for each in named]) == (409, [True] * 4)
    assert f"study “{study}”" in client.get(f"/p/main/corpora/{game.corpus_id}/delete/").text
    run_jobs()
    assert client.delete(f"{API}/corpora/{other.corpus_id}/").status_code == 204
    assert [corpus.name for corpus in project.corpora.all()] == ["MDC"]


def test_the_demo_has_its_own_corpus_which_goes_with_it(manager, project):
    client = client_for(manager)
    rename = f"/p/main/corpora/{make_chat_games(project, 1)[0].corpus_id}/rename/"
    client.post(rename, {"name": "demo"})
    load_demo(project)
    demo = project.corpora.exclude(demo=None).get()
    assert (demo.name, set(demo.games.all())) == ("Demo (2)", set(project.games.of_split("demo")))
    assert "It is the demo" in client.delete(f"{API}/corpora/{demo.pk}/").json()["error"]["message"]
    client.post("/p/main/demo/remove/")
    assert [corpus.name for corpus in project.corpora.all()] == ["demo"]
