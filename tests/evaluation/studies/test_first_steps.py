"""What a newcomer does with files and commands, and is told."""

import json

import pytest
from django.core.management import CommandError, call_command

from evaluation.studies.models import Study
from tests.evaluation.studies.test_setup import NEW, table
from tests.factories import client_for, make_games, run_jobs
from tests.study_factories import make_study


def test_a_file_with_no_text_column_is_said_to_choose_only_scenarios(manager):
    (game,) = make_games(manager.project, 1)
    listing = table((game.name, 1, "a", "b"), header=("game", "utterance", "ours", "baseline"))
    page = client_for(manager).post("/p/main/studies/new/", NEW | {"listing": listing}, follow=True)
    assert "my-model.csv has no “text” column" in page.text


def test_the_preview_names_a_reserved_system_and_a_text_that_a_spreadsheet_ran(manager):
    (game,) = make_games(manager.project, 1)
    rows = [(game.name, 1, "Human", "a"), (game.name, 1, "ours", "#NAME?")]
    listing = table(*rows, header=("game", "utterance", "system", "Generated text"))
    found = client_for(manager).post("/p/main/studies/new/", NEW | {"listing": listing}, follow=True).context["found"]
    assert (found.reserved, found.answered) == (["Human"], {"Human": 1, "ours": 0})
    assert found.empty[0].startswith("Line 3: a spreadsheet ran the text as a formula and left #NAME? for ours")


def test_the_api_can_draw_the_scenarios_from_the_outputs(manager):
    study = make_study(manager.project, opened=False, outputs={})
    (game,) = make_games(manager.project, 1, "val")
    for query, size in (("sample=true&preview=true", 6), ("sample=true", 2)):
        file = table((game.name, 1, "a"), (game.name, 2, "b"))
        reply = client_for(manager).post(f"/api/v1/projects/main/studies/{study.pk}/outputs/?{query}", {"file": file})
        assert (reply.json()["answered"], reply.json()["missing"]) == ({"my-model": 2}, [])
        assert study.scenarios.count() == size
    assert Study.objects.get().design.sampling.listed_in == "my-model.csv"


def test_load_study_says_that_a_job_runs_the_generators(project, tmp_path, capsys):
    make_games(project, 1)
    design = {"sampling": {"count": 3}, "systems": [{"name": "planner", "source": "generator"}]}
    (file := tmp_path / "study.json").write_text(json.dumps({"name": "Pilot", "design": design}))
    with pytest.raises(CommandError, match=r"a job has yet to run planner\. Load it without --open"):
        call_command("load_study", file, "--open")
    assert not Study.objects.exists()
    call_command("load_study", file)
    assert "A job will run planner" in capsys.readouterr().out
    assert [(job.state, job.done, job.total) for job in run_jobs()] == [("done", 3, 3)]


def test_a_study_is_found_in_any_case_unless_two_share_its_name(project, tmp_path):
    first = make_study(project)
    call_command("export", "study", "pilot", "--to", "study.json", "-o", tmp_path / "study.json")
    assert json.loads((tmp_path / "study.json").read_bytes())["name"] == "Pilot"
    second = make_study(project, opened=False)
    message = rf"More than one study is called 'Pilot'\. Give its number: {first.pk} \(Pilot, open\), {second.pk} "
    with pytest.raises(CommandError, match=message):
        call_command("export", "study", "Pilot", "-o", tmp_path / "all")
