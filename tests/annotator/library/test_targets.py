"""Listing targets, building one and deleting one."""

import pytest

from annotator.formats.files import walk
from annotator.formats.gathering import gather
from annotator.library.importing import store_material
from annotator.world.arena import MDC_ARENA
from tests.factories import client_for, make_chat_games, make_games, make_member, make_project
from tests.play_factories import make_room

API = "/api/v1/projects/main/targets/"
HOVERING = [[0, 1, 0, "red"], [1, 2, 1, "blue"]]


def save(member, **fields):
    new = {"name": "Kite", "corpus": "MDC", "blocks": HOVERING} | fields
    return client_for(member).post(API, new, "application/json")


def test_a_first_target_starts_a_corpus_in_which_a_room_can_play(manager, project):
    first = {"name": " <b>Kite</b> ", "corpus": "Mine", "new_corpus": True, "split": "test"}
    saved = save(manager, **first).json()
    assert save(manager, **first).json() == saved
    assert (saved["name"], saved["split"], saved["blocks"]) == ("<b>Kite</b>", "test", HOVERING)
    corpus = project.corpora.get()
    assert (corpus.name, corpus.arena) == ("Mine", MDC_ARENA)
    assert "Another corpus is called “Mine”" in save(manager, corpus="mine", new_corpus=True).text
    reviewer = client_for(make_member(project, "reviewer"))
    for address in ("/p/main/targets/", saved["url"]):
        page = reviewer.get(address).text
        assert "&lt;b&gt;Kite" in page
        assert "<b>Kite" not in page
    assert reviewer.post(API, first, "application/json").status_code == 403
    assert reviewer.delete(f"{API}{saved['id']}/").status_code == 403

    room = make_room(project, corpus, architects=["grounded"])
    assert room.goals.get().target.world == {(0, 1, 0): "red", (1, 2, 1): "blue"}
    refused = client_for(manager).delete(f"{API}{saved['id']}/")
    assert (refused.status_code, project.targets.count()) == (409, 1)
    assert "a room or a game uses it" in refused.text


def test_a_saved_target_never_changes_and_only_one_built_here_is_deleted(manager, project):
    imported = make_games(project, 1)[0].target
    client = client_for(manager)
    saved = save(manager).json()
    for change in ({"blocks": HOVERING[:1]}, {"split": "val"}, {"name": imported.name.lower()}):
        assert save(manager, **change).status_code == 409
    assert [row["name"] for row in client.get(API).json()["results"]] == ["Kite", imported.name]
    assert client.get(API, {"q": "kit", "corpus": "mdc"}).json()["results"] == [saved]
    assert "has no corpus called" in client.get("/p/main/targets/", {"corpus": "none"}).text
    assert client.get(f"{saved['url']}copy/").context["data"]["blocks"] == HOVERING

    elsewhere = save(manager, corpus="Mine", new_corpus=True).json()
    assert project.targets.get(pk=elsewhere["id"]).name == "Kite (Mine)"
    deletion = f"/p/main/corpora/{imported.corpus_id}/delete/"
    assert "1 of its targets was built here" in client.get(deletion).text
    assert "was not built here" in client.delete(f"{API}{imported.pk}/").text
    assert client.delete(f"{API}{elsewhere['id']}/").status_code == 204
    assert "“Kite” has been deleted" in client.post(f"{saved['url']}delete/", follow=True).text
    assert list(project.targets.all()) == [imported]
    log = client.get("/p/main/people/audit/").text
    assert "Built the target “Kite”" in log
    assert "Deleted the target “Kite”" in log


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": " \u200b"}, "A target needs a name of 1 to 100 characters."),
        ({"name": "x" * 101}, "A target needs a name"),
        ({"corpus": ""}, "A corpus needs a name"),
        ({"blocks": []}, "at least one block"),
        ({"blocks": [[0, 0, 0, "red"]]}, "The block at (0, 0, 0) is outside"),
        ({"blocks": [[0, 1, 0, "red"], [0, 1, 0, "blue"]]}, "There are 2 blocks at (0, 1, 0)"),
        ({"blocks": [[0, 1, 0, "pink"]]}, "no colour called “pink”"),
        ({"blocks": [[n % 5, 1, n // 5, "red"] for n in range(21)]}, "only 20 red blocks, and not 21"),
        ({"split": "dev"}, "split"),
        ({"new_corpus": False}, "no corpus called “Mine”"),
    ],
)
def test_a_bad_target_is_refused_with_its_cause_and_leaves_no_corpus(manager, project, fields, cause):
    reply = save(manager, **{"corpus": "Mine", "new_corpus": True} | fields)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]["message"]
    assert not project.corpora.exists()


def test_a_corpus_of_built_targets_can_be_taken_to_another_project(manager, project, tmp_path):
    save(manager, corpus="Mine", new_corpus=True, split="val")
    download = client_for(manager).get(f"/api/v1/projects/main/corpora/{project.corpora.get().pk}/export/")
    (tmp_path / "mine.zip").write_bytes(download.getvalue())
    other = make_project()
    store_material(project=other, material=gather(walk(tmp_path / "mine.zip")))
    assert list(other.targets.values_list("corpus__name", "name", "split", "blocks")) == [
        ("Mine", "Kite", "val", HOVERING)
    ]


def test_a_corpus_without_a_world_takes_no_target(manager, project):
    corpus = make_chat_games(project, 1)[0].corpus
    assert "is only chat" in save(manager, corpus=corpus.name).text
    page = client_for(manager).get("/p/main/targets/new/", {"corpus": corpus.pk}, follow=True)
    assert "has no world to build in" in page.text
