"""Every corpus exports to Blocktalk's own format, and comes back the same."""

import io
import zipfile

import pytest
from django.core.management import CommandError

from annotator.accounts.access import url
from annotator.formats.corpora import Casting
from annotator.formats.own_games import writing
from annotator.library.corpora import rename_corpus
from annotator.library.exporting import corpus_file, file_of
from annotator.library.importing import import_files, store_material
from annotator.library.selectors import corpus_stats
from evaluation.protocol.design import Sampling
from evaluation.studies.drawing import draw
from tests.annotator.library.test_importing import add, run
from tests.chat_files import CHATS, own_file, own_game
from tests.corpora import corpus_path, mdc
from tests.corpus_files import GAME, MDC, MSDC, TRANSCRIPT, dialogue, dialogues, save
from tests.corpus_snapshots import contents, rows
from tests.factories import client_for, make_chat_games, make_cube_games, make_member, make_project
from tests.iglu_files import IGLU


def held(project):
    """All that the project knows of its games, but for their graphs."""
    games = [
        (game.name, game.dialogue_id, game.own_split, game.start, game.labels, str(game.target), game.version.digest)
        for game in project.games.select_related("current", "target").order_by("pk")
    ]
    targets = sorted(project.targets.values_list("name", "own_name", "split", "blocks"))
    lexicons = dict(project.lexicons.values_list("name", "entries"))
    return [corpus.profile for corpus in project.corpora.order_by("key")], games, targets, lexicons


def there_and_back(project, tmp_path):
    """Returns a new project that has imported the export."""
    files = []
    for corpus in project.corpora.order_by("pk"):
        files.append((path := tmp_path / f"export-{corpus.pk}.zip", path.name))
        path.write_bytes(b"".join(corpus_file(project, corpus, zipped=True)))
    other = make_project()
    report = import_files(project=other, files=files, strict=True)
    assert held(other) == held(project), report
    assert str(import_files(project=project, files=files)) == "Nothing new: all of this was imported before."
    return other


def _pilot(word):
    return dialogue("pilot", [("ann", word), ("bo", "sure")], [(0, 1, "Comment")])


SOURCES = {
    "logs": MDC,
    "transcripts": {"dialogue-with-actions.txt": TRANSCRIPT},
    "the MSDC alone": MSDC,
    "graphs that repeat an id": {
        "s-train.json": dialogues(_pilot("a"), _pilot("b")),
        "s-test.json": dialogues(_pilot("c")),
    },
    "IGLU": IGLU,
    "chat": CHATS,
    "own": {"own.jsonl": own_file(own_game("a"), own_game("b", split="test", target=[]), {"target": "unbuilt"})},
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_corpus_comes_back_the_same_and_still_knows_its_first_files(project, tmp_path, source):
    add(project, tmp_path / "first", SOURCES[source])
    before = contents(project)
    other = there_and_back(project, tmp_path)
    add(other, tmp_path / "again", SOURCES[source])
    assert (held(other), contents(other), contents(project)) == (held(project), before, before)


def test_a_game_that_came_from_a_graph_still_takes_its_log(project, tmp_path):
    add(project, tmp_path / "first", MSDC)
    other = there_and_back(project, tmp_path)
    add(other, tmp_path / "logs", MDC)
    assert other.games.get().name == GAME
    before = rows()
    import_files(project=other, files=[(path, path.name) for path in tmp_path.glob("export-*")])
    assert rows() == before


def test_a_large_corpus_is_spread_over_files_that_each_stand_alone(project, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "PART_BYTES", 1)
    add(project, tmp_path / "first", {"own.jsonl": own_file(*map(own_game, "abc"))})
    there_and_back(project, tmp_path)
    with zipfile.ZipFile(*tmp_path.glob("export-*")) as zipped:
        assert zipped.namelist() == ["sheds-001.jsonl", "sheds-002.jsonl", "sheds-003.jsonl"]
        assert "1 target, 1 split assignment, 1 game" in add(
            make_project(), tmp_path / "last", {"c.jsonl": zipped.read("sheds-003.jsonl")}
        )


def test_renamed_corpora_and_shared_roles_come_back(project, tmp_path):
    casting = Casting("", ("Guide", "Passante"), ("Visiteur",))
    import_files(project=project, files=[(save(tmp_path / "first", CHATS), "first")], casting=casting)
    rename_corpus(project=project, pk=make_cube_games(project, split="val")[0].corpus_id, name="Würfel")
    there_and_back(project, tmp_path)


def test_the_command_the_page_and_the_api_write_the_same(project, tmp_path):
    with pytest.raises(CommandError, match="no corpus to export"):
        run("export_corpus", "-o", tmp_path / "a.zip")
    corpus = make_cube_games(project)[0].corpus
    assert run("export_corpus", "-o", tmp_path / "a.zip") == f"Wrote 3 games of Cubes to {tmp_path / 'a.zip'}.\n"
    make_chat_games(project)
    with pytest.raises(CommandError, match=r"has “Cubes” and “Visites”\. Name one with --corpus"):
        run("export_corpus", "-o", tmp_path / "b.zip")
    with pytest.raises(CommandError, match=r"must end in \.jsonl or \.zip"):
        run("export_corpus", "--corpus", "cubes", "-o", tmp_path / "a.csv")
    run("export_corpus", "--corpus", "cubes", "-o", tmp_path / "a.jsonl")
    client = client_for(make_member(project, "reviewer"))
    for route in ("export-corpus", "api-export-corpus"):
        assert (data := client.get(url(route, project, corpus.pk)).getvalue()) == (tmp_path / "a.zip").read_bytes()
    assert zipfile.ZipFile(io.BytesIO(data)).read("cubes-001.jsonl") == (tmp_path / "a.jsonl").read_bytes()
    assert "1 game" not in run("import_corpus", tmp_path / "a.jsonl", "--corpus", "Copy")
    assert project.corpora.get(name="Copy").games.count() == 3


def test_a_stored_export_is_outdated_by_whatever_changes_it(project, tmp_path):
    first = {"game": "a", "target": "later", "events": own_game("a")["events"]}
    add(project, tmp_path / "0", {"own.jsonl": own_file({"target": "later"}, first)})
    wanted = file_of(project, project.corpora.get())
    changes = [
        own_file({"target": "later", "split": "test"}),
        own_file({"target": "later", "blocks": [[0, 0, 0, "oak"]]}),
        own_file({"target": "later"}, first | {"labels": {"mood": "calm"}}),
        own_file({"target": "later"}, first | {"events": first["events"][:1]}),
        own_file(credit="Ann 2024"),
    ]
    for number, data in enumerate(changes, 1):
        wanted.store()
        assert wanted.current()
        add(project, tmp_path / str(number), {"own.jsonl": data})
        assert wanted.current() is None, number


def test_the_real_mdc_comes_back_takes_the_msdc_and_gives_the_same_sample(project, tmp_path):
    store_material(project=project, material=mdc())
    other = there_and_back(project, tmp_path)
    for each in (project, other):
        import_files(project=each, files=[(corpus_path("msdc/DEV_32_bert.json"), "DEV_32_bert.json")])
    assert (contents(other), corpus_stats(other)) == (contents(project), corpus_stats(project))
    assert (corpus_stats(other).games, corpus_stats(other).graphs) == (446, 32)
    first, second = (draw(each, Sampling("val", 100), 7) for each in (project, other))
    assert (len(first), first) == (100, second)


@pytest.mark.parametrize("name", ["other-corpora/stac-test.json", "iglu-sample.tar.gz"])
def test_the_other_real_corpora_come_back(project, tmp_path, name):
    import_files(project=project, files=[(corpus_path(name), name)])
    assert there_and_back(project, tmp_path).games.count() > 100
