import json
import re
import shutil
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotator.formats.tables import write_csv
from annotator.rubrics.rubric import Criterion, Option, Rubric, full_rubric
from evaluation.protocol.crowd import Crowd
from evaluation.protocol.design import Practice, PracticeCandidate
from evaluation.protocol.practice import standard_practice
from evaluation.studies.drawing import available_turns
from evaluation.studies.models import Study
from evaluation.studies.opening import open_study, problems, warnings, workload
from evaluation.studies.records import load_record, study_file
from tests.factories import client_for, make_games, make_member, make_project, run_jobs
from tests.study_factories import copy_study, judge_all, make_study

NEW = {"name": "Pilot", "split": "test", "count": 6, "seed": 5}


@pytest.fixture
def browser(manager):
    return client_for(manager)


def table(*rows, header=("game", "utterance", "text")):
    return SimpleUploadedFile("my-model.csv", write_csv(header, rows))


def test_the_preview_says_which_beam_evaluators_will_see(project, browser):
    [game] = make_games(project, 1, "val")
    listing = table((game.name, 1, "['add one', 'no, stop']"))
    preview = browser.post("/p/main/studies/new/", NEW | {"listing": listing}, follow=True)
    assert preview.text.count("of which the first was taken: line 2 gives “add one”") == 1
    browser.post(f"/p/main/studies/{Study.objects.get().pk}/setup/outputs/", {"system": "ours"})
    assert [each.text for each in Study.objects.get().candidates.all()] == ["add one"]


@pytest.mark.parametrize("button", [{"system": "first"}, {"discard": ""}])
def test_a_preview_left_open_does_not_act_on_a_later_file(project, browser, button):
    study = make_study(project, count=1, opened=False, outputs={})
    [scenario], steps = study_file(study).scenarios, f"/p/main/studies/{study.pk}/setup"

    def preview(text):
        file = table((scenario.game, scenario.utterance, text))
        page = browser.post(f"{steps}/systems/", {"upload": "", "file": file}, follow=True)
        return {"file": re.search(r'name="file" value="(\d+)"', page.text)[1]}

    first, second = preview("of the first"), preview("of the second")
    assert "Another file has been uploaded" in browser.post(f"{steps}/outputs/", first | button, follow=True).text
    browser.post(f"{steps}/outputs/", second | {"system": "second"})
    assert list(study.candidates.values_list("system", "text")) == [("second", "of the second")]


def test_the_preview_takes_a_system_called_items(project, browser):
    [game] = make_games(project, 1)
    listing = table((game.name, 1, "items", "go"), header=("game", "utterance", "system", "text"))
    preview = browser.post("/p/main/studies/new/", NEW | {"listing": listing}, follow=True)
    assert "Scenarios that items answers</dt><dd>1 of 1" in preview.text


def test_a_file_of_outputs_becomes_an_open_study(project, browser):
    first, second = make_games(project, 2, "val")
    rows = [
        (first.name, 1, "a"),
        (first.name, 1, "a"),
        (second.dialogue_id.lower(), "2.0", "=b"),
        (second.name, 3, " "),
    ]
    rows += [("B9-A9-C9-1", 0, "c"), (first.name, 99, "d")]
    preview = browser.post("/p/main/studies/new/", NEW | {"listing": table(*rows)}, follow=True)
    found, study = preview.context["found"], Study.objects.get()
    assert found.answered == {"my-model": 2}
    assert found.unmatched == [
        "Line 6: no game that a study can use is called 'B9-A9-C9-1'.",
        f"Line 7: {first.name} has no Architect message 99, counting from 0.",
    ]
    assert found.repeated == [f"Line 3 repeats line 2: my-model on {first.name}, utterance 1."]
    assert found.missing == [f"my-model has nothing for {second.name}, utterance 3."]
    assert not study.candidates.exists()

    steps = f"/p/main/studies/{study.pk}/setup"
    browser.post(f"{steps}/outputs/", {"system": "ours"})
    assert "ours has no output for 1 of the scenarios" in browser.post(f"{steps}/review/", follow=True).text
    browser.post(f"{steps}/systems/", {"drop": ""})
    browser.post(f"{steps}/systems/", {"add": "planner"})
    assert [job.message for job in run_jobs()] == ["planner has 2 utterances."]
    browser.post(f"{steps}/review/")

    study.refresh_from_db()
    assert study.state == "open"
    assert sorted(study.candidates.filter(system="ours").values_list("text", flat=True)) == ["=b", "a"]
    assert sorted(study.candidates.values_list("system", flat=True)) == ["human"] * 2 + ["ours"] * 2 + ["planner"] * 2
    assert "its design is fixed" in browser.post(f"{steps}/systems/", {"remove": "ours"}, follow=True).text


@pytest.mark.parametrize(
    ("system", "texts", "cause"),
    [("ours", "ab", "two texts for one scenario"), ("Human", "a", "nothing else, go by the name “human”")],
)
def test_outputs_that_cannot_be_used_change_nothing(project, browser, system, texts, cause):
    study = make_study(project, opened=False)
    before = study_file(study)
    file = table(*((before.scenarios[0].game, before.scenarios[0].utterance, text) for text in texts))
    refused = browser.post(f"/api/v1/projects/main/studies/{study.pk}/outputs/", {"file": file, "system": system})
    assert cause in refused.json()["error"]["message"]
    assert study_file(Study.objects.get()) == before


def test_exported_scenarios_hold_the_context_and_their_answers_can_be_uploaded(project, browser):
    study = make_study(project, count=3, opened=False, outputs={})
    api = f"/api/v1/projects/main/studies/{study.pk}/"
    lines = [json.loads(line) for line in browser.get(f"{api}scenarios/").text.splitlines()]
    turns = available_turns(project, "test")
    for line in lines:
        assert line.keys() == {"game", "utterance", "events", "world", "target", "pose", "corpus"}
        assert len(line["events"]) == turns.find(line["game"], line["utterance"]).moment
    answers = "\n".join(json.dumps(line | {"text": "go", "system": "ours"}) for line in lines).encode()
    for query, stored in (("?preview=true", 0), ("", 3)):
        reply = browser.post(f"{api}outputs/{query}", {"file": SimpleUploadedFile("out.jsonl", answers)})
        assert (reply.json()["answered"], study.candidates.count()) == ({"ours": 3}, stored)
    opened = browser.patch(api, {"state": "open"}, "application/json").json()
    assert (opened["state"], opened["systems"], opened["problems"]) == ("open", ["human", "ours"], [])


@pytest.mark.parametrize("choice", [{"stage": "late"}, {"before": "move"}, {"before": "question"}])
def test_sampling_can_be_narrowed(project, browser, choice):
    make_games(project, 8)
    browser.post("/p/main/studies/new/", NEW | choice)
    ((field, value),) = choice.items()
    assert list(Study.objects.get().scenarios.values_list(field, flat=True)) == [value] * 6


def test_too_large_a_sample_or_a_bad_list_is_refused(project, browser):
    make_games(project, 1)
    assert "scenarios fit these choices" in browser.post("/p/main/studies/new/", NEW | {"count": 500}).text
    listing = table(("nowhere", 0), header=("game", "utterance"))
    assert "1 of its rows match nothing" in browser.post("/p/main/studies/new/", NEW | {"listing": listing}).text
    assert not Study.objects.exists()


def shown(study):
    record = load_record(study)
    return record.study.scenarios, [(item.text, item.originals) for item in record.items]


def test_a_study_file_loads_as_the_same_study_by_page_api_and_command(project, browser, tmp_path):
    original = make_study(project, controls=50, rubric=full_rubric(), instructions="Täke care")
    data = browser.get(f"/p/main/studies/{original.pk}/study.json").content
    (tmp_path / "study.json").write_bytes(data)
    packed = Path(shutil.make_archive(tmp_path / "study", "zip", tmp_path, "study.json")).read_bytes()
    browser.post("/p/main/studies/new/", {"study_file": SimpleUploadedFile("study.zip", packed)})
    assert browser.post("/api/v1/projects/main/studies/", data, "application/json").status_code == 201
    call_command("load_study", tmp_path / "study.json", "--open")
    copy_study(study=original)

    loaded = Study.objects.exclude(pk=original.pk).order_by("pk")
    assert [study.state for study in loaded] == ["draft", "draft", "open", "draft"]
    for study in loaded:
        if study.state == "draft":
            open_study(study=study)
        assert (study.design, shown(study)) == (original.design, shown(original))

    make_project("empty")
    with pytest.raises(CommandError, match=r"study\.json: Scenario 0: no game .* Has its corpus been imported"):
        call_command("load_study", tmp_path / "study.json", "--project", "empty")


def test_a_name_that_gives_a_system_away_keeps_the_study_from_opening(project):
    assert (
        "gives away the system zebra-net" in problems(make_study(project, name="Zebra-Net v. people", opened=False))[0]
    )


def test_the_workload_follows_the_people_and_the_limit(project):
    study = make_study(project, count=12, opened=False, limit=8)
    assert (workload(study).needed, workload(study).each) == (5, 8)
    for role in ["evaluator"] * 6 + ["manager"]:
        make_member(project, role)
    assert (workload(study).people, workload(study).each) == (6, 6)


def test_a_copy_warns_that_earlier_evaluators_have_seen_too_much(project):
    study = make_study(project, count=6, games=2, evaluators=1)
    ada = make_member(project, "evaluator")
    assert warnings(copy_study(study=study)) == []
    judge_all(study, ada)
    assert warnings(copy_study(study=study))[0].startswith("4 of the scenarios need new evaluators")


def test_a_study_file_whose_practice_answer_is_no_option_is_refused(manager):
    practice = [{"game": standard_practice()[0].game, "utterance": 0, "candidates": [{"text": "go"}]}]
    practice[0]["candidates"][0]["answers"] = {"correctness": "Fool"}
    file = {"name": "Pilot", "design": {"practice": practice}}
    error = client_for(manager).post("/api/v1/projects/main/studies/", file, "application/json").json()["error"]
    assert "Practice scenario 0, candidate 0: Correctness has no option 'Fool'" in error["message"]


@pytest.mark.parametrize("rows_kept", [True, False])
@pytest.mark.parametrize("header", [("game", "utterance"), ("game", "utterance", "text")])
def test_sampling_again_keeps_to_the_file_unless_a_split_is_asked_for(project, browser, header, rows_kept):
    listed = {(game.name, n) for game in make_games(project, 4)[:2] for n in (1, 2)}
    file = table(*((*key, "go")[: len(header)] for key in listed), header=header)
    browser.post("/p/main/studies/new/", NEW | {"count": 2, "listing": file})
    study = Study.objects.get()
    steps = f"/p/main/studies/{study.pk}/setup"

    def drawn(**fields):
        if fields:
            browser.post(f"{steps}/scenarios/", NEW | {"split": "all"} | fields)
        return set(study.scenarios.values_list("item__game__name", "utterance"))

    first = drawn(seed=6)
    browser.post(f"{steps}/outputs/")  # they were still waiting for their preview
    assert study.candidates.count() == (4 if "text" in header else 0)
    if not rows_kept:
        Study.objects.update(listed={})
    assert drawn(count=20) == (listed if rows_kept or "text" in header else first)
    assert Study.objects.get().design.sampling.listed_in == "my-model.csv"
    assert len(drawn(count=20, from_split="on")) == 20
    assert Study.objects.get().design.sampling.listed_in is None


def test_sampling_again_keeps_to_the_scenarios_of_a_study_file(project, browser):
    listed = {(game.name, n) for game in make_games(project, 4)[:2] for n in (1, 2)}
    entries = [{"game": game, "utterance": utterance} for game, utterance in listed]
    browser.post("/api/v1/projects/main/studies/", {"name": "Pilot", "scenarios": entries}, "application/json")
    study = Study.objects.get()
    page = f"/p/main/studies/{study.pk}/setup/scenarios/"

    def drawn(**fields):
        browser.post(page, NEW | {"split": "all"} | fields)
        return set(study.scenarios.values_list("item__game__name", "utterance"))

    assert study_file(study).design.sampling.listed_in is None  # the file's design is kept as it is
    assert "Draw from a whole split instead" in browser.get(page).text
    assert len(drawn(count=2) & listed) == 2
    assert drawn(count=20) == listed
    assert len(drawn(count=20, from_split="on")) == 20
    assert "Draw from a whole split instead" not in browser.get(page).text


def rubric_with(option=None, **fields):
    options = (Option(**{"label": "Yes"} | (option or {})), Option("No"))
    return {
        "rubric": Rubric((Criterion(**{"name": "ok", "label": "Ok", "kind": "single", "options": options} | fields),))
    }


def practice_with(**fields):
    candidate = PracticeCandidate(**{"text": "go"} | fields)
    return {"practice": (Practice(standard_practice()[0].game, 0, (candidate,)),)}


@pytest.mark.parametrize(
    ("design", "place"),
    [
        ({"consent": "We test Zebra-Net."}, "the consent text"),
        ({"instructions": "We test Zebra-Net."}, "the instructions"),
        (rubric_with(guidance="as zebra-net does"), "the criterion “Ok”"),
        (rubric_with(label="Like zebra-net"), "the criterion “Like zebra-net”"),
        (rubric_with({"guidance": "as zebra-net does"}), "the option “Yes” of “Ok”"),
        (rubric_with({"example": "zebra-net: go"}), "the option “Yes” of “Ok”"),
        (rubric_with({"label": "zebra-net"}), "the option “zebra-net” of “Ok”"),
        (practice_with(text="zebra-net says go"), "the practice round"),
        (practice_with(feedback="Typical of zebra-net."), "the practice round"),
        ({"crowd": Crowd("ZEBRA-NET_1")}, "a completion code or its address"),
        ({"outputs": {"zebra-net": lambda turn: "As Zebra-Net, I say go"}}, "the outputs of zebra-net"),
    ],
)
def test_a_systems_name_is_found_wherever_evaluators_would_read_it(project, design, place):
    found = warnings(make_study(project, opened=False, **design))[0]
    assert found == f"Evaluators will read the word “zebra-net”, which is a system's name. It is in {place}."


def test_the_stock_rubric_gives_no_system_away(project):
    assert "chat" in str(full_rubric())
    study = make_study(project, opened=False, rubric=full_rubric(), outputs={"chat": lambda turn: "go"})
    assert not any("system's name" in each for each in warnings(study))


def test_the_evaluators_step_saves_and_clears_the_earlier_context_and_peoples_part(project, browser):
    study = make_study(project, opened=False)
    address = f"/p/main/studies/{study.pk}/setup/evaluators/"
    step = {"name": "Pilot", "overlap": 1, "claim_minutes": 60, "access": "everyone", "context": 7, "controls": 0}
    for given, saved in (({"earlier_context": "on", "for_people": 4}, (True, 4)), ({}, (False, None))):
        assert browser.post(address, step | given).status_code == 302
        design = Study.objects.get(pk=study.pk).design
        assert (design.earlier_context, design.for_people) == saved
        form = browser.get(address).context["form"]
        assert (form["earlier_context"].value(), form["for_people"].value()) == saved
