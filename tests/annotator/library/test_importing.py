import io
import json
import pickle
from itertools import permutations
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotator.accounts.access import url
from annotator.corpus.models import GameVersion
from annotator.discourse.models import RelationSet, StoredGraph
from annotator.formats.converting import convert
from annotator.library.importing import import_files
from annotator.library.selectors import corpus_stats
from annotator.world.game import replay
from tests.corpus_files import (
    DIALOGUE,
    GAME,
    LOG_PATH,
    MDC,
    MSDC,
    TRANSCRIPT,
    archive,
    dialogue,
    dialogues,
    log,
    msdc_file,
    save,
    state,
)
from tests.corpus_snapshots import contents, rows
from tests.factories import client_for, make_member, make_project, run_jobs

COUNTS = {"games": 1, "targets": 1, "architect_messages": 2, "builder_messages": 1, "places": 2, "picks": 0}
COUNTS |= {"graphs": 1, "units": 5, "links": 3}


def run(*arguments):
    said = io.StringIO()
    call_command(*map(str, arguments), stdout=said)
    return said.getvalue()


def add(project, path, files):
    return str(import_files(project=project, files=[(save(path, files), path.name)]))


@pytest.mark.parametrize("name", ["folder", "corpus.zip", "corpus.tar.gz"])
def test_a_corpus_is_imported_once_from_a_folder_or_an_archive(project, tmp_path, name):
    path = save(tmp_path / name, MDC | MSDC)
    assert run("import_corpus", path) == "Imported 1 target, 1 split assignment, 1 keyword list, 1 game, 1 graph.\n"
    assert json.loads(run("corpus_stats", "--json")) == COUNTS
    game = project.games.get()
    assert (game.name, game.target.split, project.lexicons.get().entries) == (GAME, "val", ["red", "blue"])
    before = rows()
    assert run("import_corpus", path).startswith("Nothing new")
    assert rows() == before


def test_every_order_of_sources_ends_with_the_log_and_the_same_anchors(project, tmp_path):
    add(project, tmp_path / "all", MDC | MSDC)
    sources = {"log": MDC, "json": MSDC, "transcript": {"dialogue-with-actions.txt": TRANSCRIPT}}
    for order in permutations(sources):
        other = make_project()
        for name in order:
            add(other, tmp_path / name, sources[name])
        assert contents(other) == contents(project), order
    assert project.games.get().version.source == GameVersion.Source.LOG
    assert [unit.events for unit in StoredGraph.objects.first().graph.units] == [[0], [1], [1], [2, 3], [4]]


def test_a_transcript_outranks_dialogue_json_even_when_they_say_the_same(project, tmp_path):
    add(project, tmp_path / "a", {"d.json": dialogues(dialogue(DIALOGUE, [("Builder", "hi")]))})
    add(project, tmp_path / "b", {"dialogue-with-actions.txt": f"{GAME}\n<Builder> hi\n".encode()})
    game = project.games.get()
    assert (game.name, game.version.source, game.versions.count()) == (GAME, GameVersion.Source.TRANSCRIPT, 2)


def test_the_world_comes_from_the_log_and_what_the_log_lacks_is_listed(project, tmp_path):
    report = add(project, tmp_path, MDC | {"d.json": msdc_file("1rh1p 1bh2p ")})
    assert f"{DIALOGUE}, unit 3: The game lacks the moves “place blue 0 2 0”." in report
    assert replay(project.games.get().version.events) == {(0, 1, 0): "red", (1, 1, 0): "red"}
    assert StoredGraph.objects.get().graph.units[3].text == "place red 0 1 0, place blue 0 2 0"


def test_unusual_graphs_are_imported_as_they_are(project, tmp_path):
    edus = [("Ann", "a"), ("Bo", "b"), ("Builder", "1rh1p"), ("Builder", "0rh1p"), ("Ann", "c")]
    links = [(0, 1, "Comment"), (0, 1, "Result"), (4, 3, "Comment")]
    add(project, tmp_path, {"d.json": dialogues(dialogue("odd", edus, links))})
    graph = StoredGraph.objects.get().graph
    assert [link.key for link in graph.links] == [(f"u{x}", f"u{y}", kind) for x, y, kind in links]
    assert [unit.is_action for unit in graph.units] == [False, False, True, True, False]


def test_the_rest_of_the_authors_repositories_is_skipped(project, tmp_path):
    folder = LOG_PATH.rpartition("/")[0]
    others = {
        f"{folder}/raw-observations.json": b'{"WorldStates": [{"raw": 1}]}',
        f"{folder}/aligned-observations.json": b'{"WorldStates": [{}]}',
        f"{folder}/log.txt": b"-----\n[Timestamp] 1\n<Builder> all set\n",
        "data/logs/day/dialogue.txt": f"{GAME}\n<Builder> all set\n".encode(),
        "data/logs/idle/dialogue.txt": b"",
        "data/saved/samples.pkl": pickle.dumps({"edus": 1}),
        "data/saved/binary.json": b"\x80\x04\x00\xff\xc3\xa9",
        "data/saved/empty.json": b"",
        "data/saved/corpus.tok": b"plain tokenised text\n",
        "config/model.json": b'{"fields": ["edus", "WorldStates"]}',
        "config/mission.xml": b'<Mission><DrawBlock type="cwcmod:cwc_unbreakable_grey_rn" x="0"/></Mission>',
        "config/pom.xml": b"<project",
        "python/train.py": b"print('edus')",
    }
    repeats = {"TEST_bert.json": msdc_file(), "reformat/DEV.json": msdc_file("place red 0 1 0, place red 1 1 0")}
    hidden = {".git/C1.xml": b"", "__MACOSX/._DEV_bert.json": b"\0"}
    report = add(project, tmp_path / "all.tar.gz", MDC | MSDC | others | repeats | hidden)
    assert report.endswith(f"1 game, 1 graph. Skipped {len(others)} other files.")


_BLOCK = b'<DrawBlock type="cwc_red_rn" x="%b" y="1" z="100"/>'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("z.json", msdc_file()[:-9], r"z\.json, line 1: the JSON is cut off"),
        ("z.json", dialogues(dialogue("d", [("A", "a")], [(0, 1, "R")])), "dialogue d, relation 0: there is no unit 1"),
        ("z.json", dialogues(dialogue("d", [("A", "a")], [(0, 0, "R")])), "dialogue d: the links form a cycle"),
        ("z.json", b'[{"id": "d", "edus": [{"text": "a"}]}]', r"at \$\[0\]\.edus\[0\]: .*`speaker`"),
        (LOG_PATH, log(state([], [("pink", 0, 1, 0)]))[:-3], r"observations\.json, line 1: the JSON is cut off"),
        ("data/gold-configurations/C7.xml", _BLOCK % b"1", r"block 1: \(1, 1, 100\) is outside the region"),
        ("data/gold-configurations/C7.xml", _BLOCK % b"left", "block 1: x must be a whole number"),
        ("z/C7.xml", _BLOCK % b"99", r"C7\.xml: it disagrees about C7"),
        ("z/C1.xml", _BLOCK % b"99", "The target C1 was imported before with other blocks"),
        ("z/splits.json", b'{"dev": []}', r"splits\.json: unknown split 'dev'"),
        ("z/spatial-relations.txt", b"", r"spatial-relations\.txt: the file is empty"),
        ("z.tar.gz", archive(MSDC, ".tar.gz")[:-9], r"z\.tar\.gz: the archive is damaged or cut off"),
        ("z.zip", archive(MSDC, ".zip")[:-30], r"z\.zip: the archive is damaged or cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gives_one_message_and_changes_nothing(project, tmp_path, name, content, message):
    add(project, tmp_path / "first", {"C1.xml": _BLOCK % b"100"})
    before = rows()
    with pytest.raises(CommandError, match=message) as raised:
        run("import_corpus", save(tmp_path / "second", MDC | {name: content}))
    assert "\n" not in str(raised.value)
    assert rows() == before


@pytest.mark.parametrize(
    ("name", "message"), [("gone", "no such file"), ("notes/a.md", "this is not a game log"), ("notes", "nothing here")]
)
def test_a_path_with_no_corpus_is_refused(project, tmp_path, name, message):
    save(tmp_path, {"notes/a.md": b"hello"})
    with pytest.raises(CommandError, match=f"{name}: .*{message}"):
        run("import_corpus", tmp_path / name)


def test_other_corpora_have_no_world_repeat_ids_and_bring_their_relation_types(project, tmp_path):
    def chat(word, kind):
        return dialogue("pilot", [("ann", word), ("bo", "sure")], [(0, 1, kind)])

    files = {
        "a.json": dialogues(chat("wood?", "QAP"), chat("ore?", "background")),
        "b.json": dialogues(chat("x", "Parallel")),
    }
    assert "3 games, 3 graphs, 2 relation types.\nNew relation types: Background, Parallel." in add(
        project, tmp_path, files
    )
    assert [(game.target, game.version.moves) for game in project.games.all()] == [(None, 0)] * 3
    relations = RelationSet.of(project)
    assert len(relations) == len({relation.key for relation in relations}) == 18
    assert add(project, tmp_path, files).startswith("Nothing new")


def test_types_beyond_the_alphabet_stay_on_their_links(project, tmp_path):
    entry = dialogue("d", [("A", "a"), ("B", "b")], [(0, 1, f"Type{n:02}") for n in range(11)])
    assert "which do not fit the relation set: Type10." in add(project, tmp_path, {"d.json": dialogues(entry)})
    assert (len(RelationSet.of(project)), corpus_stats(project).links) == (26, 11)


def upload(member, files, route="import", **fields):
    sent = [SimpleUploadedFile(name, content) for name, content in files.items()]
    return client_for(member).post(url(route, member.project), {"files": sent, **fields})


@pytest.mark.parametrize(("to", "route"), [("json", "import"), ("glozz", "import"), ("disrpt", "api-imports")])
def test_an_upload_of_any_format_is_anchored_to_its_log(manager, tmp_path, to, route):
    export, _ = convert([save(tmp_path, MSDC)], to)
    upload(manager, {"mdc.zip": archive(MDC, ".zip"), **export.files}, route)
    assert [job.state for job in run_jobs()] == ["done"]
    assert [unit.events for unit in StoredGraph.objects.get().graph.units] == [[0], [1], [1], [2, 3], [4]]


def test_a_bad_upload_fails_under_its_own_name(manager):
    upload(manager, {"mine.json": b"[{"})
    [job] = run_jobs()
    assert (job.state, job.message) == ("failed", "mine.json, line 1: the JSON is cut off.")


def test_only_a_manager_uploads(project):
    assert upload(make_member(project, "reviewer"), MSDC).status_code == 403
    assert run_jobs() == []


@pytest.mark.parametrize("log_first", [True, False])
def test_a_graph_with_no_speakers_takes_the_logs_and_one_that_supersedes_it_is_reported(project, tmp_path, log_first):
    export, _ = convert([save(tmp_path / "json", MSDC)], "disrpt")
    sources = [("mdc", MDC), ("disrpt", dict(export.files))]
    for name, files in sources if log_first else reversed(sources):
        assert "already had" not in add(project, tmp_path / name, files)
    speakers = [unit.speaker for unit in StoredGraph.objects.get().graph.units]
    assert speakers == ["Builder", "Architect", "Architect", "Builder", "Architect"]
    assert "Nothing new" in add(project, tmp_path / "again", dict(export.files))
    assert f"1 game, such as {DIALOGUE}, already had another imported graph" in add(project, tmp_path / "msdc", MSDC)


ONE_CYCLE = Path(__file__).parents[1] / "formats/inputs/9-one-cycle/corpus.json"


def test_the_command_takes_the_sound_dialogues_unless_it_is_strict(project):
    with pytest.raises(CommandError, match="the links form a cycle"):
        run("import_corpus", "--strict", ONE_CYCLE)
    assert not project.games.exists()
    first, heading, refused = run("import_corpus", ONE_CYCLE).splitlines()[:3]
    assert (first, heading) == ("Imported 1 game, 1 graph.", "Refused 1 document, and took the rest:")
    assert "the links form a cycle through units" in refused


@pytest.mark.parametrize(
    ("route", "fields", "state"),
    [
        ("import", {}, "done"),
        ("import", {"strict": "on"}, "failed"),
        ("api-imports", {"strict": "false"}, "done"),
        ("api-imports", {"strict": "true"}, "failed"),
    ],
)
def test_an_upload_names_a_bad_dialogue_and_fails_only_if_it_is_strict(manager, route, fields, state):
    upload(manager, {"corpus.json": ONE_CYCLE.read_bytes()}, route, **fields)
    [job] = run_jobs()
    assert (job.state, manager.project.games.exists()) == (state, state == "done")
    assert "the links form a cycle" in client_for(manager).get(url("import", manager.project)).text
