import json
from importlib import import_module

import msgspec
import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.assignments.models import Assignment
from annotator.corpus.models import GameVersion, Target
from annotator.errors import InputError, UserError
from annotator.formats.tables import write_csv
from annotator.rubrics.rubric import Criterion, Option, Rubric
from annotator.world.acting import Act, carry_out
from annotator.world.arena import MDC_ARENA
from annotator.world.game import Message, Pick, Place
from annotator.world.turns import builder_turns
from evaluation.protocol.acts import read_act
from evaluation.protocol.design import Design, Sampling, ScenarioEntry, StudyFile
from evaluation.protocol.practice import check_practice, practice_scene, practice_texts
from evaluation.protocol.setting import MDC_SETTING
from evaluation.protocol.stock import stock_practice, stock_rubrics
from evaluation.reports.files.prose import methods
from evaluation.studies.contents import create_study
from evaluation.studies.drafts import change_design
from evaluation.studies.drawing import available_turns, draw
from evaluation.studies.models import Sheet, Shown, Study
from evaluation.studies.opening import open_study, warnings
from evaluation.studies.records import load_record, study_file
from evaluation.studies.serving import is_locked
from evaluation.studies.study_files import load_study
from evaluation.studies.supply import supplies
from tests.factories import CUBE_ARENA, client_for, make_chat_games, make_cube_games, make_games, make_member, run_jobs
from tests.report_factories import report_of
from tests.study_factories import GOOD, GOOD_ACT, copy_study, judge, judge_all, make_builder_study, make_study, take

NEW = {"name": "Pilot", "kind": "moves", "split": "test", "count": 6, "seed": 5}
PRACTICE = stock_practice(MDC_SETTING, "builder")
ASIDE = (5, 1, 5)  # where no demo game builds


@pytest.fixture
def browser(manager):
    return client_for(manager)


def table(*rows, header=("game", "run", "moves")):
    return SimpleUploadedFile("ours.csv", write_csv(header, rows))


def shown(study):
    rows = Shown.objects.filter(scenario__study=study).order_by("scenario__item__position", "position")
    return [(str(each.scenario), each.text) for each in rows]


def test_a_file_of_moves_becomes_an_open_study_and_its_faults_are_named(project, browser):
    [game] = make_games(project, 1)
    rows = [
        (game.name, 0, "place red 0 1 0, place red 0 1 0, place red 0 1 9, pick red 3 1 3"),
        (game.name, 1, ""),
        (game.name, 2, "place red 1"),
        (game.name, 99, "1rh1r"),
    ]
    page = browser.post(url("new-study", project), NEW | {"listing": table(*rows)}, follow=True)
    study, found, at = Study.objects.get(), page.context["found"], f"Line 2: ours on {game.name}, run 0"
    assert found.impossible == [
        f"{at}, move 2, “place red 0 1 0”: the cell is filled, so it does nothing.",
        f"{at}, move 4, “pick red 3 1 3”: the cell is empty, so it does nothing.",
    ]
    assert found.outside_region == [f"{at}, move 3, “place red 0 1 9”: the cell is outside the build region."]
    assert found.missing == [f"ours has nothing for {game.name}, run 2."]
    assert found.unmatched == [f"Line 5: {game.name} has no run of moves 99, counting from 0."]
    for title in ("Impossible moves: 2.", "Moves outside the region: 1.", "Rows whose moves cannot be read: 1."):
        assert title in page.text
    address = f"{url('api-study', project, study.pk)}outputs/?preview=1"
    idle = "In 1 row of ours.csv there are no moves and no words, so the Builder does nothing."
    assert browser.post(address, {"file": table(*rows)}).json() == msgspec.to_builtins(found) | {"notes": [idle]}

    browser.post(url("study-outputs", project, study.pk), {"system": "ours"})
    browser.post(url("study-systems", project, study.pk), {"drop": ""})
    browser.post(url("study-systems", project, study.pk), {"add": "literal"})
    assert [job.state for job in run_jobs()] == ["done"]
    browser.post(url("study-review", project, study.pk))
    study.refresh_from_db()
    design = study.design
    assert (study.state, design.earlier_context, design.shows_target) == ("open", True, False)
    assert [each.name for each in design.rubric.criteria] == ["follows", "faults", "choice"]
    ours = study.candidates.filter(system="ours").order_by("utterance")
    assert [each.shown.text for each in ours] == ["[place red 0 1 0, place red 0 1 9]", "[]"]


def test_each_roles_study_refuses_the_others_file(project, browser):
    architects = make_study(project, games=1, opened=False)
    builders = make_builder_study(project, games=0, opened=False)
    name = project.games.get().name
    moves = table((name, 0, "place red 0 1 0"), header=("game", "utterance", "text"))
    page = browser.post(url("study-systems", project, architects.pk), {"upload": "", "file": moves}, follow=True)
    assert "Give it to a study of the Builder" in page.text
    words = table((name, 0, "add a red"), header=("game", "utterance", "text"))
    reply = browser.post(f"{url('api-study', project, builders.pk)}outputs/", {"file": words})
    assert reply.status_code == 400
    assert "Give it to a study of the Architect" in reply.text


def with_a_slip(turn, real):
    return Act((Place("red", ASIDE), *real.moves, Pick("red", ASIDE)), f" **{real.text.upper()}**" if real.text else "")


@pytest.mark.parametrize(("net_effects", "texts"), [(True, 1), (False, 2)])
def test_the_same_effect_and_words_are_shown_once(project, net_effects, texts):
    study = make_builder_study(
        project, count=12, turns="either", outputs={"slips": with_a_slip}, net_effects=net_effects
    )
    assert len(shown(study)) == 12 * texts
    assert all("place red 5 1 5" in each.text for each in study.candidates.filter(system="slips"))


def test_the_order_of_moves_gives_nothing_away(project):
    def backwards(turn, real):
        return Act(real.moves[::-1] if all(isinstance(move, Place) for move in real.moves) else real.moves)

    study = make_builder_study(project, games=1, outputs={"backwards": backwards})
    assert len({each.text for each in study.candidates.all()}) > len(shown(study)) == 6


def test_a_control_is_stray_blocks_of_a_colour_that_was_not_asked_for(project):
    study = make_builder_study(project, count=16, games=8, turns="either", controls=100)
    controls = Shown.objects.filter(scenario__study=study, candidates=None)
    assert len(controls) >= 10
    for control in controls:
        moment, act = control.scenario.moment(), read_act(control.text)
        effect = carry_out(act.moves, moment.world, moment.backdrop.arena)
        assert (len(effect.added) > 1, effect.removed, effect.impossible, act.text) == (True, [], [], "")
        [colour] = {move.colour for move in act.moves}
        assert not any(colour in event.text for event in moment.events[-7:] if isinstance(event, Message))
        real = study.candidates.get(system="human", shown__scenario=control.scenario)
        assert colour not in real.text


def test_a_study_file_names_runs_and_messages_and_gives_the_same_study(project):
    study = make_builder_study(project, count=10, turns="either", controls=30, practice=PRACTICE)
    data = msgspec.json.encode(study_file(study))
    keys = {key for entry in json.loads(data)["scenarios"] for key in entry}
    assert keys == {"game", "run", "message", "outputs"}
    for again in (load_study(project=project, data=data, name="s.json", by=None), copy_study(study=study)):
        open_study(study=again)
        assert (again.design.practice, shown(again)) == (study.design.practice, shown(study))


@pytest.mark.parametrize(
    ("role", "entry", "cause"),
    [
        ("builder", {"utterance": 0}, "names `run` or `message`"),
        ("architect", {"run": 0}, '"role": "builder"'),
        ("builder", {"run": 0, "message": 1}, "exactly one of"),
        ("builder", {"run": 0, "outputs": {"ours": "1rh1r oops"}}, "cannot be read as moves"),
        ("architect", {"utterance": 0, "outputs": {"ours": "1rh1r"}}, "holds a Builder's turns"),
    ],
)
def test_a_study_file_that_mixes_the_roles_is_refused(project, role, entry, cause):
    [game] = make_games(project, 1)
    design = {"sampling": {"role": role}, "systems": [{"name": "ours", "source": "upload"}]}
    file = {"name": "Pilot", "design": design, "scenarios": [{"game": game.name} | entry]}
    with pytest.raises(InputError, match=cause):
        load_study(project=project, data=json.dumps(file).encode(), name="s.json", by=None)


def one_scenario(project, turn):
    design = Design(Sampling(role=turn.role))
    entry = ScenarioEntry.of(turn.role, turn.game, turn.utterance, {})
    study = create_study(project=project, file=StudyFile(name="One", evaluators=50, design=design, scenarios=(entry,)))
    open_study(study=study)
    return study


def test_nobody_gets_a_turn_of_either_role_whose_outcome_they_have_seen(project):
    """An instruction, a run, a question and its answer, in every order, each pair for a new person."""
    make_games(project, 1)
    turns = [turn for role in ("architect", "builder") for turn in available_turns(project, "test", role=role).all]
    turns = sorted(turns, key=lambda turn: turn.moment)[1:5]
    assert [str(turn).split(", ")[1] for turn in turns] == ["utterance 1", "run 0", "message 1", "utterance 2"]
    studies = {turn: one_scenario(project, turn) for turn in turns}
    for first, second in ((a, b) for a in turns for b in turns if a != b):
        member = make_member(project, "evaluator")
        sheet = take(studies[first], member)
        assert not isinstance(take(studies[second], member), Sheet)  # it would spoil, or has been spoilt
        judge(sheet, member, lambda _, turn=first: GOOD_ACT if turn.role == "builder" else GOOD)
        is_later = second.moment > first.moment
        assert isinstance(take(studies[second], member), Sheet) == is_later
        assert is_locked(sheet) == is_later


def test_a_games_runs_and_messages_are_served_in_its_own_order(project):
    [game] = make_games(project, 1)
    count = len(builder_turns(game.version.events)) - 1
    study = make_builder_study(project, games=0, count=count, turns="either")
    sheets = judge_all(study, make_member(project, "evaluator"), lambda _: GOOD_ACT)
    assert [sheet.assignment.item.moment for sheet in sheets] == list(builder_turns(game.version.events).values())[1:]


def test_the_manager_is_told_of_evaluators_who_have_seen_a_hidden_target(project):
    def told():
        return [text for text in warnings(draft) if "shown the targets" in text]

    make_games(project, 2)
    anna = make_member(project, "evaluator")
    draft = make_builder_study(project, games=0, opened=False)
    take(make_builder_study(project, games=0, count=1, seed=2), make_member(project, "evaluator"))
    assert not told()
    take(make_study(project, games=0), anna)
    assert "1 of the evaluators has been shown the targets of 3 of the scenarios" in told()[0]
    change_design(study=draft, show_target=True)
    assert not told()


def test_the_report_counts_the_judgments_that_were_made_knowing_a_hidden_target(project):
    make_games(project, 1)
    turns = {role: available_turns(project, "test", role=role).all for role in ("architect", "builder")}
    showing = one_scenario(project, turns["architect"][0])
    hiding = make_builder_study(project, games=0, count=1, evaluators=3)
    before, after, never = (make_member(project, "evaluator") for _ in range(3))
    judge_all(showing, before)
    for member in (before, after, never):
        judge_all(hiding, member, lambda _: GOOD_ACT)
    Assignment.objects.create(item=showing.items.get(), user=after.user)
    record = load_record(hiding)
    assert [each.knew_target for each in record.judgments] == [True, False, False]
    assert not load_record(showing).judgments[0].knew_target
    report = report_of(record)
    assert any(note.startswith("Target known: 1 of 3 judgments") for note in report.notes)
    assert "in 1 judgment the evaluator knew the hidden target" in report.summary.sentences[-1]
    assert "In 1 judgment, the evaluator had met it in other work." in methods(record.study, report)


def test_a_draft_changes_its_role_and_back(project, browser):
    study = make_study(project, opened=False, controls=10, practice=stock_practice(MDC_SETTING))
    first = study.design
    address = url("study-scenarios", project, study.pk)
    again = NEW | {"from_split": "on"}
    assert "The outputs of zebra-net stand in for the Architect" in browser.post(address, again).text
    browser.post(url("study-systems", project, study.pk), {"remove": "zebra-net"})
    browser.post(url("study-systems", project, study.pk), {"add": "planner"})
    run_jobs()
    assert "are the other role" in browser.post(address, NEW).text
    assert "have been removed: planner" in browser.post(address, again, follow=True).text
    browser.post(address, {"view": "", "show_target": "on"})
    study.refresh_from_db()
    design = study.design
    assert design.rubric == stock_rubrics(MDC_SETTING, "builder")["default"]
    assert [each.turn for each in design.practice] == [each.turn for each in PRACTICE]
    assert (design.controls, design.show_target, design.net_effects) == (10, True, True)
    assert not study.candidates.exists()
    assert set(study.scenarios.values_list("role", flat=True)) == {"builder"}
    browser.post(address, NEW | {"kind": "architect"})
    study.refresh_from_db()
    assert (study.design.rubric, study.design.practice) == (first.rubric, first.practice)

    own = Rubric((Criterion("good", "Good", "single", options=(Option("Yes"), Option("No"))),))
    change_design(study=study, rubric=own)
    assert "You wrote the rubric for a study of the Architect" in browser.post(address, NEW, follow=True).text
    assert Study.objects.get().design.rubric == own


@pytest.mark.stored
def test_the_form_counts_what_can_be_drawn_and_a_builder_needs_no_target(project):
    make_games(project, 2)
    make_chat_games(project, 2)
    make_cube_games(project, 2)
    Target.objects.filter(corpus__key="mdc").update(blocks=None)
    counts = {each.key: {kind: n.get("all", 0) for kind, n in each.counts.items()} for each in supplies(project)}
    assert counts["visites"] == {"architect": 6, "moves": 0, "message": 6, "either": 6}
    assert counts["cubes"] == {"architect": 6, "moves": 6, "message": 2, "either": 8}
    assert counts["mdc"]["architect"] == 0
    for kind in ("moves", "message", "either"):
        sampling = Sampling("all", counts["mdc"][kind] + 1, corpus="mdc", role="builder", turns=kind)
        with pytest.raises(UserError, match=f"Only {counts['mdc'][kind]} scenarios fit"):
            draw(project, sampling, 1)
    assert make_builder_study(project, corpus="mdc").state == "open"


def test_chat_with_no_world_has_only_the_builders_messages(project):
    make_chat_games(project, 2)
    with pytest.raises(UserError, match="It has no world, so only the Visiteur's messages"):
        make_builder_study(project, corpus="visites")
    study = make_builder_study(project, corpus="visites", turns="message")
    assert "as the Visiteur's next message" in study.design.rubric.criteria[1].guidance
    assert "[]" in dict.fromkeys(text for _, text in shown(study))
    assert not any("lundi" in text or "place red" in text for _, text in shown(study))


def test_practice_and_controls_move_into_another_world(project):
    make_cube_games(project, 2)
    study = make_builder_study(project, corpus="cubes", controls=100)
    setting = replace(study.setting, arena=replace(CUBE_ARENA, colours=MDC_ARENA.colours))
    assert "the Instructor asked for" in study.design.rubric.criteria[0].guidance
    assert Shown.objects.filter(candidates=None).count() == 6
    flag = PRACTICE[2]
    scene = practice_scene(flag, 100, setting)
    assert (scene.layouts, (7, 0, 6)) == ([], scene.events[3].cell)  # the foot of the pole
    assert practice_texts(flag, study.design, setting)[0] == "[place green 7 0 5]"
    assert practice_scene(flag, 7, setting, show_target=True).layouts


def test_the_practice_round_fits_its_rubric_and_its_games():
    check_practice(PRACTICE, stock_rubrics(MDC_SETTING, "builder")["full"])
    asked = [practice_scene(each, 1).events[-1].text for each in PRACTICE]
    assert [word in text for word, text in zip(("Each arm", "second stripe", "third green"), asked, strict=True)] == [
        True
    ] * 3


def test_the_ready_made_practice_has_as_many_candidates_as_a_screen(project):
    study = make_builder_study(project, games=1, opened=False, practice=PRACTICE)
    for size, candidates in ((2, 2), (None, 3)):
        change_design(study=study, shown=size)
        assert {len(each.candidates) for each in study.design.practice} == {candidates}


def test_the_migration_writes_the_outlines_that_an_import_does(project):
    make_games(project, 1)
    make_chat_games(project, 1)
    outlines = dict(GameVersion.objects.values_list("pk", "outline"))
    GameVersion.objects.update(outline="")
    import_module("annotator.corpus.migrations.0009_builder_outlines").fill(apps, None)
    assert dict(GameVersion.objects.values_list("pk", "outline")) == outlines
