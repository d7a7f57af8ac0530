"""Studies of corpora that are not the MDC."""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.errors import UserError
from annotator.formats.corpora import GameEntry, Profile
from annotator.formats.tables import write_csv
from annotator.library.corpora import rename_corpus
from annotator.rubrics.rubric import default_rubric, full_rubric
from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.game import Message
from evaluation.protocol.blinding import surface_form
from evaluation.protocol.design import Sampling
from evaluation.protocol.practice import check_practice, practice_scene, standard_practice, why_no_practice
from evaluation.protocol.setting import MDC_SETTING, Setting
from evaluation.protocol.stock import stock_practice, stock_rubrics
from evaluation.studies.drawing import draw
from evaluation.studies.models import Shown, Study
from evaluation.studies.opening import warnings
from evaluation.studies.records import load_record, study_file
from evaluation.studies.study_files import load_study
from tests.factories import (
    CHAT,
    CUBE_ARENA,
    CUBES,
    chat_entry,
    client_for,
    cube_entry,
    make_chat_games,
    make_cube_games,
    make_games,
    make_member,
    store_entries,
)
from tests.study_factories import copy_study, make_study_of

NEW = {"name": "Pilot", "split": "all", "count": 3, "seed": 5}
OF_BLOCKS = re.compile(r"\b(Architect|Builder|[Tt]argets?|blocks?)\b")
EVALUATORS = {"name": "Pilot", "overlap": 1, "claim_minutes": 60, "access": "everyone", "context": 7, "controls": 0}


@pytest.fixture
def browser(manager):
    return client_for(manager)


def load(project, **design):
    data = json.dumps({"name": "Pilot", "design": design}).encode()
    return load_study(project=project, data=data, name="study.json", by=None)


def test_other_corpora_change_no_sample_of_the_mdc(project):
    make_games(project, 4)
    before = draw(project, Sampling("test", 12), 7)
    make_chat_games(project)
    assert draw(project, Sampling("test", 12), 7) == before
    make_cube_games(project, split="test")
    assert draw(project, Sampling("test", 12, corpus="MDC"), 7) == before
    with pytest.raises(UserError, match=r"“Cubes” and “MDC”, which differ .* Choose one corpus"):
        draw(project, Sampling("test", 1), 7)


def test_the_mdc_still_needs_its_targets(project):
    kept, bare = make_games(project, 2)
    project.targets.filter(pk=bare.target_id).update(blocks=None)
    assert {turn.game for turn in draw(project, Sampling("test", 6), 1)} == {kept.name}
    project.targets.filter(pk=kept.target_id).update(blocks=project.targets.get(pk=bare.target_id).blocks)
    with pytest.raises(UserError, match="MDC: Its targets have not been imported"):
        draw(project, Sampling("test", 1), 1)


def test_corpora_with_one_world_and_the_same_roles_share_a_study(project):
    make_chat_games(project, 2)
    other = replace(CHAT, key="musées", name="Musées")
    store_entries(project, other, [replace(chat_entry("m1"), corpus=other.key)])
    study = load(project, sampling={"split": "none", "count": 9})
    assert (study.corpus_names(), study.setting.language) == (["Musées", "Visites"], "fr")


def test_games_with_no_target_are_spread_like_the_rest(project):
    bare = [replace(cube_entry(f"bare-{n}"), target="", blocks=None) for n in range(2)]
    bare.append(replace(cube_entry("cleared"), blocks=[]))
    store_entries(project, CUBES, [*bare, *(cube_entry(f"aimed-{n}") for n in range(3))])
    study = load(project, sampling={"split": "all", "count": 6})
    assert len({each.game for each in study_file(study).scenarios}) == 6
    assert any(text.startswith("3 of the scenarios have no target") for text in warnings(study))
    assert sum(not each.target for each in load_record(study).scenarios) == 3
    aimed = draw(project, Sampling("all", 9, with_target=True), 1)
    assert {turn.game for turn in aimed} == {"aimed-0", "aimed-1", "aimed-2"}


def test_the_first_turn_of_a_game_shows_its_starting_world(project):
    [game] = make_cube_games(project, 1)
    scenario = load(project, sampling={"split": "all", "count": 1, "before": "start"}).scenarios.get()
    scene = scenario.scene(scenario.study.design)
    assert (scenario.utterance, scene.events, scene.arena, scene.roles) == (0, [], CUBE_ARENA, CUBES.roles)
    assert scene.start == [tuple(block) for block in game.start]
    assert scene.fits[0].distance == 2


def test_the_wizard_starts_on_a_corpus_with_scenarios_and_says_why_another_has_none(project, browser):
    make_chat_games(project, 2)
    store_entries(project, Profile("salon", "Salon"), [GameEntry("salon", "s", [Message("Ana", "Hola")])])
    page = browser.get(url("new-study", project))
    assert page.context["form"].initial == {"corpus": "visites", "kind": "architect", "split": "all", "count": 6}
    assert page.context["form"].supplies[0].counts["architect"] == {"none": 6, "all": 6}
    assert "Salon</bdi> has no scenarios. Nobody in it has the Architect&#x27;s role" in page.text
    assert "Create the 2019 study" not in page.text
    refused = browser.post(url("new-study", project), NEW | {"corpus": "visites", "split": "test"})
    assert "There are no scenarios in the test split of Visites. There are some in “none”." in refused.text
    make_games(project)
    assert browser.get(url("new-study", project)).context["form"].initial["corpus"] == "mdc"


def test_a_study_of_chat_never_speaks_of_blocks(project, browser):
    make_chat_games(project)
    browser.post(url("new-study", project), NEW | {"corpus": "visites"})
    study = Study.objects.get()
    assert [each.name for each in study.design.rubric.criteria] == ["acts", "appropriateness"]
    browser.post(url("study-rubric", project, study.pk), {"preset": "full"})
    browser.post(url("study-evaluators", project, study.pk), EVALUATORS | {"controls": 50, "practice": "on"})
    study.refresh_from_db()
    assert (study.design.controls, study.design.practice, len(study.design.rubric.criteria)) == (0, (), 5)
    assert browser.get(url("study-evaluators", project, study.pk)).text.count("Not available.") == 2
    browser.post(url("study-review", project, study.pk))
    evaluator = client_for(make_member(project, "evaluator"))
    home, screen = (evaluator.get(at).text for at in (url("home", project), url("study-work", project, study.pk)))
    sheet = evaluator.post(url("api-next", project, study.pk), {}, content_type="application/json")
    assert "Judge what the Guide could say next." in home
    assert "The Guide could say next" in screen
    assert not OF_BLOCKS.findall(home + screen)
    assert "painter.js" not in screen
    assert sheet.json()["sheet"]["scene"]["arena"] is None
    assert "visites" not in (screen + sheet.text).lower()


def test_a_draft_follows_its_scenarios_to_another_corpus(project, browser):
    make_games(project)
    make_chat_games(project)
    practice = [{"game": "demo-armchair", "utterance": 0, "candidates": [{"text": "go"}]}]
    study = load(project, sampling={"count": 3}, controls=50, practice=practice)
    page = browser.post(url("study-scenarios", project, study.pk), NEW | {"corpus": "visites"}, follow=True)
    study.refresh_from_db()
    assert "The controls have been turned off." in page.text
    assert "The practice round has been turned off." in page.text
    assert "Intervals resample dialogues" in page.text
    assert study.design.rubric == stock_rubrics(study.setting)["default"] != default_rubric()
    browser.post(url("study-scenarios", project, study.pk), NEW | {"corpus": "mdc"})
    study.refresh_from_db()
    assert (study.design.rubric, study.setting_data) == (default_rubric(), None)


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"sampling": {"corpus": "Nowhere"}}, "no corpus called “Nowhere”. It has “Visites”"),
        ({"controls": 10}, "cannot have controls. .* there is no world"),
        ({"practice": [{"game": "demo-duck", "utterance": 0, "candidates": [{"text": "a"}]}]}, "these games have none"),
    ],
)
def test_a_study_file_that_cannot_work_is_refused(project, design, cause):
    make_chat_games(project)
    with pytest.raises(UserError, match=f"study.json: .*{cause}"):
        load(project, **{"sampling": {"split": "all", "count": 2}} | design)
    assert not Study.objects.exists()


def test_renaming_a_corpus_breaks_no_study(project, browser):
    [game, *_] = make_chat_games(project)
    make_cube_games(project)
    study = load(project, sampling={"corpus": "Visites", "split": "all", "count": 4})
    saved = browser.get(url("api-study-file", project, study.pk)).content
    rename_corpus(project=project, pk=game.corpus_id, name="Tours")
    again = load_study(project=project, data=saved, name="study.json", by=None)
    rename_corpus(project=project, pk=project.corpora.get(key="cubes").pk, name="Visites")
    assert study_file(again) == study_file(study)
    assert study_file(copy_study(study=study)).scenarios == study_file(study).scenarios
    assert browser.get(url("api-study", project, study.pk)).json()["corpora"] == ["Tours"]


def test_an_id_that_two_corpora_use_needs_its_corpus(project, browser):
    store_entries(project, CUBES, [cube_entry("7")])
    store_entries(project, CHAT, [chat_entry("7")])
    listing = SimpleUploadedFile("list.csv", write_csv(("game", "utterance"), [("7", 1)]))
    browser.post(url("new-study", project), NEW | {"corpus": "visites", "listing": listing})
    assert Study.objects.get().scenarios.get().item.game.corpus.key == "visites"


def test_controls_name_the_arenas_own_colours(project):
    make_cube_games(project, 7)
    study = make_study_of(project, "cubes", count=21, controls=100)
    controls = Shown.objects.filter(scenario__study=study, candidates=None)
    assert len(controls) == 21
    named = set()
    for control in controls:
        [colour] = set(control.text.split()) & set(CUBE_ARENA.names)
        moment = control.scenario.moment()
        assert colour not in {*moment.world.values(), *moment.target.values()}
        named.add(colour)
    assert named - set(MDC_ARENA.names)


def test_the_mdcs_rubrics_and_practice_are_the_published_ones():
    assert stock_rubrics(MDC_SETTING) == {"default": default_rubric(), "full": full_rubric()}
    assert stock_practice(MDC_SETTING) == standard_practice()


def test_practice_is_played_in_the_studys_world_or_says_why_not():
    arena = Arena((10, 0, 10), (20, 5, 20), MDC_ARENA.colours, north="-z")
    setting = Setting(("own",), arena, CUBES.roles)
    practice, rubric = stock_practice(setting), stock_rubrics(setting)["full"]
    check_practice(practice, rubric)
    assert not re.findall(r"Architect|Builder|\bB\b", f"{practice}{rubric}")
    scene, original = practice_scene(practice[0], 7, setting), practice_scene(standard_practice()[0], 7)
    assert all(arena.holds(block[:3]) for block in scene.layouts[0])
    assert [fit.distance for fit in scene.fits] == [fit.distance for fit in original.fits]
    assert {event.speaker for event in scene.events if isinstance(event, Message)} == {"Instructor", "Follower"}
    assert "has no orange" in why_no_practice(practice, replace(setting, arena=CUBE_ARENA))
    assert "does not fit" in why_no_practice(practice, replace(setting, arena=replace(arena, high=(20, 1, 20))))


@pytest.mark.parametrize(
    ("typed", "tokenised"),
    [
        ("C’est l’écluse, jusqu’au pont\u202f!", "c' est l' écluse , jusqu' au pont !"),
        ("往左走，然后过桥。", "往 左 走 ， 然后 过 桥"),
        ("أين الجسر؟", "أين الجسر ؟"),
        ("¿Dónde está?", "¿ dónde está ?"),
    ],
)
def test_spelling_gives_no_source_away_in_other_languages(typed, tokenised):
    assert surface_form(typed, english=False) == surface_form(tokenised, english=False)


def test_the_chat_step_offers_what_the_corpus_has(project, browser):
    make_chat_games(project, 1)
    bare = [replace(cube_entry(f"bare-{n}"), target="", blocks=None) for n in range(5)]
    store_entries(project, CUBES, [*bare, cube_entry("aimed")])
    talk, cubes = (load(project, sampling={"corpus": key, "split": "all", "count": 3}) for key in ("visites", "cubes"))
    assert not OF_BLOCKS.findall(browser.get(url("study-chat", project, talk.pk)).text)
    for seed in range(4):  # whichever game comes first
        browser.post(url("study-scenarios", project, cubes.pk), NEW | {"corpus": "cubes", "count": 6, "seed": seed})
        page = browser.get(url("study-chat", project, cubes.pk))
        assert "$target" in page.context["form"].initial["prompt"]
    assert "the Follower&#x27;s last move" in page.text


def test_a_study_file_that_names_no_corpus_is_told_how_to_choose(project):
    [game] = make_games(project, 1)
    [tour] = make_chat_games(project, 1, "test")
    with pytest.raises(UserError, match="A study file names it as `corpus` in `sampling`"):
        load(project, sampling={"split": "test", "count": 2})
    both = {"name": "Pilot", "scenarios": [{"game": each.name, "utterance": 0} for each in (game, tour)]}
    with pytest.raises(UserError, match="Give each corpus's games a file of their own"):
        load_study(project=project, data=json.dumps(both).encode(), name="study.json", by=None)
