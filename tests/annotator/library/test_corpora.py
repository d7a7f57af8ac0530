"""Importing several corpora into one project. All the games are invented."""

import pytest
from msgspec.structs import replace

from annotator.corpus.choices import corpus_choices, find_corpus
from annotator.corpus.models import Corpus, Game, GameVersion, Target
from annotator.errors import UserError
from annotator.formats.corpora import MDC, Casting, GameEntry
from annotator.formats.game_names import log_name_in
from annotator.formats.material import Material
from annotator.library import staging
from annotator.library.corpora import rename_corpus
from annotator.library.exporting import corpus_file
from annotator.library.importing import store_material
from annotator.library.sorting import corpus_name_of
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.segmentation import units_from_events
from annotator.world.arena import MDC_ARENA
from annotator.world.game import Message, Place, architect_turns
from annotator.world.roles import Roles
from tests.corpus_snapshots import rows
from tests.factories import CHAT, CUBE_ARENA, CUBES, chat_entry, cube_entry, half_import, store_entries

USUAL = [Message("Architect", "a red one"), Place("red", (0, 1, 0)), Message("Builder", "done")]
OTHERS = [Message("Pilot", "turn left"), Message("Rigger", "here?"), Message("Pilot", "yes")]
THE_MDC = {"logs": {"B1-A2-C1-1000": USUAL}, "targets": {"C1": {(0, 1, 0): "red"}}, "splits": {"C1": "val"}}


def store(project, **material):
    return str(store_material(project=project, material=Material(**material)))


def graphs(file, **games):
    return [(file, Dialogue(name, Graph(units_from_events(events)))) for name, events in games.items()]


def places(project):
    return {(game.corpus.name, game.own_name): (game.name, game.split) for game in project.games.all()}


def test_a_corpus_is_stored_as_it_was_given_and_only_once(project):
    entries = [cube_entry("one", 0, "test"), cube_entry("two", 1)]
    assert str(store_entries(project, CUBES, entries * 2)) == "Imported 2 targets, 2 games.\nNew corpus: Cubes."
    game = project.games.get(name="one")
    assert (game.corpus.profile, game.version.events, game.split) == (CUBES, entries[0].events, "test")
    assert (game.labels, game.backdrop.start) == ({"instruction": "clear"}, {(12, 0, 8): "white", (12, 1, 8): "white"})
    assert (game.target.own_name, len(game.target_world)) == ("one-goal", 4)
    before = rows()
    assert str(store_entries(project, CUBES, entries)).startswith("Nothing new")
    assert rows() == before


def test_nothing_of_an_unfinished_import_is_seen_or_left(project):
    run = half_import(project, Material(corpora={CUBES.key: CUBES}, games=[cube_entry("one")]))
    assert not Corpus.objects.exists()
    staging.abandon(run)
    staging.clear_abandoned()
    assert [table._base_manager.count() for table in (Corpus, Game, Target)] == [0, 0, 0]


def test_a_changed_game_gets_a_new_version_even_when_it_changes_back(project):
    first = chat_entry("one")
    second = replace(first, events=first.events[:3])
    for number, entry in enumerate((first, second, first, second), 1):
        store_entries(project, CHAT, [entry])
        assert str(store_entries(project, CHAT, [entry])).startswith("Nothing new")
        game = project.games.get()
        assert (game.version.events, game.versions.count()) == (entry.events, number)


def test_a_later_file_may_give_a_split_labels_a_target_and_other_roles(project):
    whole = cube_entry("one", split="val")
    bare = replace(whole, split="", labels={}, target="", blocks=None)
    store_entries(project, CUBES, [bare])
    report = str(store_entries(project, replace(CUBES, roles=Roles("Teacher", "Pupil"), credit=""), [whole]))
    assert report.startswith("Imported 1 target, 1 split assignment, 1 label change, 1 target assignment.")
    assert str(store_entries(project, replace(CUBES, roles=Roles("Teacher", "Pupil")), [bare])).startswith("Nothing")
    game = Game._base_manager.get()
    assert (game.split, game.labels, len(game.target_world), game.versions.count()) == ("val", whole.labels, 4, 1)
    assert (Corpus._base_manager.get().architect, game.corpus.credit) == ("Teacher", CUBES.credit)


@pytest.mark.parametrize(
    ("arena", "changes", "cause"),
    [
        (None, {}, "“Cubes” has a world, unlike these files"),
        (replace(CUBE_ARENA, high=(20, 15, 15), north=None), {}, r"another world .*bounds, compass"),
        (CUBE_ARENA, {"start": []}, "game one of the corpus “Cubes” .* another starting world"),
        (CUBE_ARENA, {"blocks": [(0, 0, 0, "red")]}, "target one-goal .* other blocks"),
        (CUBE_ARENA, {"target": "another"}, "game one .* another target"),
    ],
)
def test_a_changed_world_start_or_target_is_refused_and_nothing_is_stored(project, arena, changes, cause):
    store_entries(project, CUBES, [cube_entry("one")])
    before = rows()
    with pytest.raises(UserError, match=cause):
        store_entries(project, replace(CUBES, arena=arena), [cube_entry("new"), replace(cube_entry("one"), **changes)])
    assert rows() == before


def test_one_id_for_two_games_is_refused(project):
    with pytest.raises(UserError, match="twice, and the two differ"):
        store_entries(project, CHAT, [chat_entry("one", 0), chat_entry("one", 1)])


def test_games_share_a_target_whichever_of_them_gives_its_blocks(project):
    giver = cube_entry("giver")
    store_entries(project, CUBES, [replace(giver, id="first", blocks=None), giver, replace(giver, id="last")])
    assert (project.targets.get().games.count(), len(project.targets.get().world)) == (3, 4)


@pytest.mark.parametrize("mdc_first", [True, False])
def test_the_mdcs_names_in_another_corpus_join_none_of_its_targets_or_splits(project, mdc_first):
    names = ("B1-A2-C1-1000", "C1-B1-A2", "pilot-C1")
    entries = [replace(cube_entry(name), target="C1") for name in names]
    imports = [lambda: store(project, **THE_MDC), lambda: str(store_entries(project, CUBES, entries))]
    for run in imports if mdc_first else imports[::-1]:
        run()
    assert all(run().startswith("Nothing new") for run in imports)
    splits = {key: split for key, (_, split) in places(project).items()}
    assert splits == {("MDC", names[0]): "val", **{("Cubes", name): "" for name in names}}
    assert sorted(project.targets.values_list("name", "own_name")) == [("C1", "C1"), ("C1 (Cubes)", "C1")]
    store(project, dialogues=graphs("msdc.json", **{"C1-B1-A2": USUAL}))
    assert [game.corpus.name for game in project.games.all() if game.graphs.exists()] == ["MDC"]


def test_nor_do_they_in_the_mdcs_formats_with_other_speakers_or_a_named_corpus(project):
    store(project, **THE_MDC)
    store(project, transcripts={"B7-A7-C1-7": OTHERS}, dialogues=graphs("maps.json", **{"C1-B1-A2": OTHERS}))
    store(project, logs={"B1-A2-C1-1000": USUAL}, splits={"C1": "test"}, casting=Casting("Rerun"))
    assert places(project) == {
        ("MDC", "B1-A2-C1-1000"): ("B1-A2-C1-1000", "val"),
        ("Other dialogues", "B7-A7-C1-7"): ("B7-A7-C1-7", ""),
        ("maps", "C1-B1-A2"): ("C1-B1-A2", ""),
        ("Rerun", "B1-A2-C1-1000"): ("B1-A2-C1-1000 (Rerun)", "test"),
    }
    assert [log_name_in(name) for name in ("lab1-a2-c1-5", "copy_of_b1-a2-c1-5")] == [None, "B1-A2-C1-5"]


def test_a_renamed_corpus_takes_its_own_files_and_those_that_are_sent_to_its_new_name(project):
    store_entries(project, CHAT, [chat_entry("one")])
    corpus = rename_corpus(project=project, pk=project.corpora.get().pk, name="Tours")
    store_entries(project, CHAT, [chat_entry("two")])
    tours = replace(CHAT, key="tours", name="Tours")
    entry = replace(chat_entry("three"), corpus="tours")
    store(project, corpora={"tours": tours}, games=[entry], casting=Casting("tours"))
    assert (project.corpora.get().name, corpus.games.count()) == ("Tours", 3)
    store_entries(project, tours, [entry])
    assert corpus_choices(project) == [("", "All corpora"), ("Tours", "Tours"), ("Tours (2)", "Tours (2)")]
    assert find_corpus(project, "TOURS") == find_corpus(project, "visites") == corpus
    with pytest.raises(UserError, match=r"no corpus called “x”. It has “Tours” and “Tours \(2\)”"):
        find_corpus(project, "x")


def test_only_the_mdcs_world_may_have_its_key(project):
    with pytest.raises(UserError, match="“MDC” has a world"):
        store_entries(project, replace(MDC, arena=None), [GameEntry("mdc", "one", OTHERS)])


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("stac-test.json", "stac"),
        ("eng.sdrt.stac_dev.rels", "eng.sdrt.stac"),
        ("Molweni.json (dev)", "Molweni"),
        ("TRAIN_307_bert.json", "bert"),
        ("contest.json", "contest"),
        ("train_data.json", "Other dialogues"),
        ("game-1.aa", "Other dialogues"),
    ],
)
def test_a_graph_files_name_gives_its_corpus(file, name):
    assert corpus_name_of(file) == name


def test_graph_files_give_a_world_only_if_they_hold_moves(project):
    store(project, dialogues=graphs("a-train.json", one=OTHERS) + graphs("b.json", two=OTHERS[:1], three=USUAL))
    store(project, dialogues=graphs("a-test.json", four=OTHERS))
    store(project, dialogues=graphs("a-dev.json", five=USUAL))
    found = {each.name: (each.arena, each.games.count()) for each in project.corpora.all()}
    assert found == {"a": (None, 2), "b": (MDC_ARENA, 2), "a with moves": (MDC_ARENA, 1)}


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("files", [{"dialogues": graphs("maps.json", one=OTHERS)}, {"transcripts": {"one": OTHERS}}])
def test_whoever_imports_gives_the_speakers_their_roles(project, files, earlier):
    if earlier:
        store(project, **files)
        assert architect_turns(project.games.get().version.events) == []
    casting = Casting("", ("Pilot",), ("Rigger",))
    store(project, **files, casting=casting)
    game = project.games.get()
    assert (architect_turns(game.version.events), game.corpus.roles) == ([0, 2], Roles("Pilot", "Rigger"))
    assert [store(project, **files, casting=each)[:11] for each in (casting, Casting())] == ["Nothing new"] * 2


def test_a_graph_goes_to_the_game_of_any_corpus_whose_id_and_text_fit(project):
    entry = chat_entry("1")
    store_entries(project, CHAT, [entry])
    store(project, dialogues=graphs("a.json", **{"1": entry.events}) + graphs("b.json", **{"1": OTHERS}))
    assert places(project) == {("Visites", "1"): ("1", ""), ("b", "1"): ("1 (b)", "")}
    assert [game.graphs.count() for game in project.games.all()] == [1, 1]


def test_a_transcript_finds_the_game_that_its_graph_made(project):
    store(project, dialogues=graphs("pilot.json", one=USUAL))
    store(project, transcripts={"one": USUAL})
    assert store(project, transcripts={"one": USUAL}).startswith("Nothing new")
    assert (project.games.get().version.source, project.corpora.get().name) == (GameVersion.Source.TRANSCRIPT, "pilot")


def test_a_corpus_exports_with_its_own_ids_whoever_had_them_first(project):
    store(project, **THE_MDC)
    store_entries(project, CUBES, [replace(cube_entry("B1-A2-C1-1000"), target="C1")])
    text = b"".join(corpus_file(project, find_corpus(project, "Cubes"), zipped=False)).decode()
    assert ('"B1-A2-C1-1000"' in text, '"C1"' in text, "(Cubes)" in text) == (True, True, False)
