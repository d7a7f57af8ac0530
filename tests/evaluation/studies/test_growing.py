"""Adding scenarios, evaluators or a system to a study that has been opened."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.assignments.models import Item
from annotator.formats.tables import write_csv
from annotator.jobs.models import Job
from evaluation.protocol.design import Design, Sampling, ScenarioEntry, StudyFile
from evaluation.protocol.parts import why_not_random
from evaluation.reports.files.bundle_reading import read_bundle
from evaluation.reports.review import load_inputs
from evaluation.stats.study_report import build_report
from evaluation.studies import ordering
from evaluation.studies.contents import create_study
from evaluation.studies.drawing import available_turns
from evaluation.studies.growth.orders import Merge
from evaluation.studies.growth.plans import pending_addition, set_evaluators
from evaluation.studies.models import Candidate, Shown, Study
from evaluation.studies.opening import open_study
from evaluation.studies.records import export_candidates, load_record, study_file
from tests.evaluation.studies.test_changes import Killed, after_batch, kill
from tests.factories import (
    CHAT,
    chat_entry,
    client_for,
    make_chat_games,
    make_games,
    make_member,
    run_jobs,
    store_entries,
)
from tests.parser_worker.ml.chat.chat_server import server  # noqa: F401
from tests.study_factories import GOOD_ACT, copy_study, judge, judge_all, make_builder_study, make_study, take

API = "/api/v1/projects/main/studies/"


class Grower:
    """A script that grows a study."""

    def __init__(self, manager, study):
        self.browser, self.pk = client_for(manager), study.pk

    @property
    def study(self):
        return Study.objects.get(pk=self.pk)

    def send(self, method, path, **data):
        return getattr(self.browser, method)(f"{API}{self.pk}/growth/{path}", data, content_type="application/json")

    def start(self, **plan):
        response = self.send("post", "addition/", **plan)
        assert response.status_code == 201, response.content
        return response.json()["addition"]

    def upload(self, addition, system):
        lines = self.browser.get(f"{addition['url']}scenarios/").getvalue().splitlines()
        rows = [(each["game"], each["utterance"], f"{system} goes on") for each in map(json.loads, lines)]
        file = SimpleUploadedFile("outputs.csv", write_csv(["game", "utterance", "text"], rows))
        assert self.browser.post(f"{addition['url']}outputs/", {"file": file, "system": system}).status_code == 200

    def publish(self):
        response = self.send("post", "waves/")
        assert response.status_code == 201, response.content
        return response.json()

    def add(self, name, **plan):
        self.upload(self.start(**plan), name)
        return self.publish()


def evaluator(project):
    return make_member(project, "evaluator")


def table(report, key):
    [found] = [each for each in report.tables if each.key == key]
    return {tuple(row.labels): [cell and cell.value for cell in row.cells] for row in found.rows}


def full_for(*systems):
    def answer(shown):
        is_good = shown.candidates.filter(system__in=systems).exists()
        return {"acts": ["Instruct B"], "correctness": "Full" if is_good else "None"}

    return answer


def test_scenarios_are_added_from_unused_games_once_every_system_has_answered(manager):
    project = manager.project
    study = make_study(project, count=4, games=8, evaluators=1)
    member = evaluator(project)
    judge_all(study, member)
    before = load_record(study)
    grower = Grower(manager, study)
    addition = grower.start(scenarios=4)
    assert addition["problems"] == ["zebra-net has no output for 4 of the scenarios."]
    assert grower.send("post", "waves/").status_code == 400
    assert grower.send("post", "addition/", scenarios=1).status_code == 409
    opened = grower.browser.patch(addition["url"], {"state": "open"}, content_type="application/json")
    assert "only gathers an addition" in opened.content.decode()
    grower.upload(addition, "zebra-net")
    assert (take(grower.study, member), load_record(grower.study)) == ("finished", before)

    [wave] = grower.publish()["waves"]
    assert (wave["scenarios"], "looked" in wave) == (4, False)
    assert grower.send("post", "waves/").status_code == 409
    assert len(judge_all(grower.study, member)) == 4
    record = load_record(grower.study)
    assert record.judgments[:4] == before.judgments
    assert [each.wave for each in record.scenarios] == [0] * 4 + [1] * 4
    assert len({each.game for each in record.scenarios}) == 8
    assert [(row["scenarios"], row["judgments"]) for row in grower.browser.get(API).json()["results"]] == [(8, 8)]
    assert (Item.objects.count(), Candidate._base_manager.count()) == (8, 16)


@pytest.mark.parametrize("later_only", [True, False])
def test_added_scenarios_of_a_game_in_use_keep_its_order(manager, later_only):
    project = manager.project
    [game] = make_games(project, 1)
    total = len(available_turns(project, "test").all)
    study = create_study(project=project, file=StudyFile(name="One", scenarios=(ScenarioEntry(game.name, 3),)))
    open_study(study=study)
    old = evaluator(project)
    judge_all(study, old)
    grower = Grower(manager, study)
    refused = grower.send("post", "addition/", scenarios=total - 1, later_only=True).json()["error"]["message"]
    assert f"Only {total - 4} more" in refused
    assert f"earlier moments of the games in use, {total - 1} do" in refused
    grower.start(scenarios=total - (4 if later_only else 1), later_only=later_only)
    grower.publish()

    def served(member):
        return [sheet.assignment.item.scenario.utterance for sheet in judge_all(grower.study, member)]

    assert served(old) == list(range(4, total))
    assert served(evaluator(project)) == list(range(3 if later_only else 0, total))


def test_evaluators_are_added_once_and_the_wave_says_whether_results_had_been_seen(manager):
    project = manager.project
    study = make_study(project, count=3, evaluators=1)
    grower = Grower(manager, study)
    grower.browser.get(f"/p/main/studies/{study.pk}/report/")  # there is nothing to see yet
    judge_all(study, evaluator(project))
    for _ in range(2):
        growth = grower.send("patch", "", evaluators=2).json()
    assert [(wave["evaluators"], "looked" in wave) for wave in growth["waves"]] == [(1, False)]
    assert len(judge_all(study, evaluator(project))) == 3  # with the study as a request read it before it grew
    assert take(study, evaluator(project)) == "finished"
    assert "can only grow" in grower.send("patch", "", evaluators=1).content.decode()
    grower.browser.get(f"/p/main/studies/{study.pk}/report/")
    assert grower.send("patch", "", evaluators=3).json()["waves"][1]["looked"]


@pytest.mark.parametrize("beside", ["zebra-net", "human"])
def test_a_new_system_is_judged_beside_an_old_one_by_people_who_have_not_met_the_scenario(manager, beside):
    project = manager.project
    other = ({"zebra-net", "human"} - {beside}).pop()
    study = make_study(project, count=4, games=4, evaluators=1)
    old = evaluator(project)
    judge_all(study, old, full_for(beside, other))
    before = table(build_report(load_inputs(study)), "majority-correctness")
    grower = Grower(manager, study)
    addition = grower.start(beside=beside)
    assert addition["problems"] == ["Choose the new system, or upload its outputs."]
    assert "4 of these scenarios need new evaluators" in addition["warnings"][0]
    grower.upload(addition, "yak-net")
    grower.publish()
    assert take(grower.study, old) == "done"
    sheets = judge_all(grower.study, evaluator(project), full_for("yak-net"))  # a harsher wave
    shown = Candidate.objects.filter(shown__in=[pk for sheet in sheets for pk in sheet.order])
    assert sorted(shown.values_list("system", flat=True)) == sorted([beside, "yak-net"] * 4)

    grown = grower.study
    report = build_report(load_inputs(grown))
    after = table(report, "majority-correctness")
    assert {key: after[key] for key in before} == before
    assert table(report, "drift")["1", beside, "Correctness", "% Full"][:4] == [0, 100, -100, 0.125]
    differences = table(report, "differences-correctness")
    assert differences["human", "zebra-net"][2] == 0
    assert differences[beside, "yak-net"][:3] == [0, 100, -100]
    assert differences[other, "yak-net"][2] == -100  # their own figures are the same
    bundle = grower.browser.get(f"{API}{study.pk}/exports/bundle.zip").getvalue()
    assert build_report(read_bundle(bundle, "bundle.zip").inputs).tables == report.tables

    assert [sorted(entry.outputs) for entry in study_file(grown).scenarios] == [["yak-net", "zebra-net"]] * 4
    assert len(list(export_candidates(grown))) == 12
    assert len(grower.browser.get(f"{API}{study.pk}/scenarios/").getvalue().splitlines()) == 4
    for page in ("", "report/", "items/", "metrics/", "grow/"):
        assert grower.browser.get(f"/p/main/studies/{study.pk}/{page}").status_code == 200
    [compared] = grower.browser.get(f"{API}{study.pk}/metrics/").json()["comparisons"]
    assert compared["utterances"] == 4
    copy = copy_study(study=grown)
    open_study(study=copy)
    assert (copy.design.waves, len(load_record(copy).items)) == ((), 12)


def test_waves_keep_the_screens_size_and_peoples_share(manager):
    outputs = {name: lambda turn, name=name: f"{name} says" for name in ("ant", "bee")}
    study = make_study(manager.project, count=12, games=18, evaluators=1, outputs=outputs, shown=2, for_people=6)
    grower = Grower(manager, study)
    grower.add("yak-net", beside="ant")
    addition = grower.start(scenarios=6)
    for name in ("ant", "bee", "yak-net"):
        grower.upload(addition, name)
    grower.publish()
    record = load_record(grower.study)
    waves = [[each.for_people for each in record.scenarios if each.wave == wave] for wave in range(3)]
    assert [(sum(wave), len(wave)) for wave in waves] == [(6, 12), (4, 8), (3, 6)]
    assert (why_not_random(record), len(record.items), grower.study.count_offered()) == ("", 2 * 26, 13)


def test_a_generator_fills_an_addition_and_large_ones_are_jobs(manager, monkeypatch):
    study = make_study(manager.project, count=3, evaluators=1)
    browser, page = client_for(manager), f"/p/main/studies/{study.pk}/grow/"
    monkeypatch.setattr(ordering, "SMALL", 0)
    assert browser.post(page, {"source": "planner", "beside": "human"}).url.endswith("/change/")
    assert browser.get(page).url.endswith("/change/")
    run_jobs()
    shown = browser.get(page).context
    assert shown["problems"] == []
    for _ in range(2):
        waiting = browser.post(page, {"addition": shown["addition"].pk})
    assert Study.objects.get(pk=study.pk).design.waves == ()
    run_jobs()
    assert set(Job.objects.values_list("state", flat=True)) == {"done"}
    waiting = browser.get(f"/p/main/studies/{shown['addition'].pk}/setup/change/", follow=True)
    assert "Added planner as wave 1." in waiting.content.decode()
    assert [wave.system for wave in waiting.context["study"].design.waves] == ["planner"]


@pytest.mark.parametrize("batch", [1, 3, 6])
def test_a_wave_that_is_killed_shows_nothing_and_can_be_added_again(manager, monkeypatch, batch):
    project = manager.project
    study = make_study(project, count=2, games=12, evaluators=1)
    member = evaluator(project)
    judge_all(study, member)
    grower = Grower(manager, study)
    grower.upload(grower.start(scenarios=10), "zebra-net")

    def seen():
        progress = grower.browser.get(f"{API}{study.pk}/").json()
        return progress, load_record(grower.study), list(export_candidates(grower.study)), take(grower.study, member)

    before = seen()
    after_batch(monkeypatch, batch, kill)
    with pytest.raises(Killed):
        ordering.carry_out(pending_addition(study), Merge(), None)
    assert study.items.count() > 2
    assert seen() == before
    if batch == 3:
        assert grower.send("delete", "addition/").json()["addition"] is None
    else:
        grower.publish()
    size = 2 if batch == 3 else 12
    assert (Item.objects.count(), Shown.objects.count(), Candidate._base_manager.count()) == (size, 2 * size, 2 * size)


def test_a_wave_that_another_overtakes_is_refused_whole(manager, monkeypatch):
    study = make_study(manager.project, count=2, games=4)
    grower = Grower(manager, study)
    grower.upload(grower.start(scenarios=2), "zebra-net")
    after_batch(monkeypatch, 1, lambda: set_evaluators(study=grower.study, evaluators=4))
    assert grower.send("post", "waves/").status_code == 409
    assert (study.items.count(), len(grower.publish()["waves"])) == (2, 2)
    assert set(study.scenarios.values_list("wave", flat=True)) == {0, 2}


def test_what_cannot_be_added_is_refused_with_its_reason(manager):
    project = manager.project
    study = make_study(project, count=2, games=2)
    make_games(project, 3, split="train")
    grower = Grower(manager, study)
    for plan, words in [
        ({}, "Give either"),
        ({"scenarios": 5000}, "more scenarios fit this study"),
        ({"beside": "nobody"}, "beside one of the first"),
        ({"beside": "human", "system": {"name": "Zebra-Net", "source": "upload"}}, "already has a system"),
        ({"beside": "human", "system": {"name": "literal", "source": "generator"}}, "plays the Builder"),
    ]:
        response = grower.send("post", "addition/", **plan)
        assert (response.status_code, words in response.content.decode()) == (400, True), response.content
    assert Study._base_manager.count() == 1
    grower.upload(grower.start(scenarios=2), "yak-net")
    assert "The study has no system “yak-net”" in grower.send("post", "waves/").json()["error"]["message"]
    draft = Grower(manager, make_study(project, games=0, count=2, opened=False))
    assert draft.send("patch", "", evaluators=9).status_code == 409


def test_a_sheet_in_hand_can_be_submitted_after_the_study_has_grown(manager):
    study = make_study(manager.project, count=2, games=2, evaluators=1)
    member = evaluator(manager.project)
    sheet = take(study, member)
    Grower(manager, study).add("yak-net", beside="human")
    assert judge(sheet, member).revision == 1
    assert len(judge_all(Study.objects.get(pk=study.pk), member)) == 1


def test_a_builder_study_gains_a_builder_and_then_scenarios_for_all(manager):
    study = make_builder_study(manager.project, count=3, games=5, evaluators=1, outputs={}, controls=50)
    grower = Grower(manager, study)
    for plan in ({"beside": "human", "system": {"name": "literal", "source": "generator"}}, {"scenarios": 2}):
        grower.start(**plan)
        run_jobs()
        grower.publish()
    for count in (5, 3):
        assert len(judge_all(grower.study, evaluator(manager.project), lambda shown: GOOD_ACT)) == count
    assert set(grower.study.scenarios.values_list("role", flat=True)) == {"builder"}
    assert grower.study.outputs_of("literal").count() == grower.study.outputs_of("human").count() == 5
    assert table(build_report(load_inputs(grower.study)), "differences-follows")["human", "literal"][5] == 5


def test_a_chat_model_is_added_and_its_tokens_stay_with_the_study(manager, server):  # noqa: F811
    grower = Grower(manager, make_study(manager.project, count=3))
    grower.start(beside="zebra-net", system={"name": "talker", "source": "chat", "chat": {"model": "stand-in"}})
    run_jobs()
    grower.publish()
    [use] = grower.browser.get(f"{API}{grower.pk}/").json()["chats"]
    assert (len(server.asked), use["system"], use["tokens"]["input"]) == (3, "talker", 300)
    assert [(each.system, each.utterances) for each in load_record(grower.study).asked] == [("talker", 3)]


def test_a_study_from_a_list_grows_within_its_games_corpus_and_split(manager):
    project = manager.project
    make_games(project, 2)
    make_chat_games(project, 2, "test")
    first = project.games.filter(corpus__key="visites").first()
    store_entries(project, CHAT, [chat_entry("elsewhere", 4, "train")])
    design = Design(Sampling("all", listed_in="mine.csv"))
    study = create_study(
        project=project, file=StudyFile(name="A", design=design, scenarios=(ScenarioEntry(first.name, 0),))
    )
    open_study(study=study)
    grower = Grower(manager, study)
    assert "Only 5 more" in grower.send("post", "addition/", scenarios=6).json()["error"]["message"]


def test_the_home_page_says_that_an_addition_waits_to_be_added(manager):
    Grower(manager, make_study(manager.project, count=2, games=4)).start(scenarios=1)
    home = client_for(manager).get("/p/main/").text
    assert "Add it or discard it" in home
    assert "Finish its set-up" not in home
