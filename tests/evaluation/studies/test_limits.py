"""Every limit of a study is refused in words, by page, API and command."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotator.errors import InputError
from evaluation.protocol.study_file import read_study_file
from evaluation.studies.models import Study
from tests.factories import client_for, make_games
from tests.study_factories import make_study


def systems(count):
    return {"design": {"systems": [{"name": f"s{n}", "source": "upload"} for n in range(count)]}}


def chat(**settings):
    return {"design": {"systems": [{"name": "c", "source": "chat", "chat": {"model": "m"} | settings}]}}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"scenarios": [{}] * 100_001}, "at $.scenarios: there can be at most 100,000 scenarios, not 100,001."),
        ({"design": {"sampling": {"count": 100_001}}}, "“count” can be at most 100,000, not 100,001."),
        ({"evaluators": 0}, "“evaluators” must be at least 1, not 0."),
        ({"seed": 2**31}, "“seed” can be at most 2,147,483,647, not 2,147,483,648."),
        ({"name": " "}, "“name” cannot be empty."),
        ({"name": "x" * 201}, "“name” can have at most 200 characters, not 201."),
        ({"design": {"practice": [{}] * 21}}, "“practice” can have at most 20 entries, not 21."),
        ({"design": {"practice": [{"game": "g", "utterance": 0, "candidates": []}]}}, "“candidates” cannot be empty."),
        ({"design": {"rubric": {"criteria": [{}] * 21}}}, "there can be at most 20 criteria, not 21."),
        ({"design": {"rubric": {"criteria": [{"name": "a b"}]}}}, "must be 1 to 60 letters, digits or underscores."),
        ({"design": {"crowd": {"redirect": "prolific.com"}}}, "an address that starts with http:// or https://."),
        ({"design": {"systems": [{"name": "a\nb"}]}}, "must be one line of text, with no space at either end."),
        (chat(temperature=2.5), "“temperature” can be at most 2, not 2.5."),
    ],
)
def test_a_limit_of_a_study_file_is_worded(fields, cause):
    with pytest.raises(InputError) as refused:
        read_study_file(json.dumps({"name": "Pilot"} | fields).encode(), "study.json")
    assert str(refused.value).endswith(cause)


def test_thirteen_systems_are_refused_alike_everywhere(manager, tmp_path):
    browser, file = client_for(manager), tmp_path / "study.json"
    file.write_text(json.dumps({"name": "Pilot"} | systems(13)))
    cause = "at $.design.systems: there can be at most 12 systems, not 13."
    upload = SimpleUploadedFile("study.json", file.read_bytes())
    assert cause in browser.post("/p/main/studies/new/", {"study_file": upload}, follow=True).text
    reply = browser.post("/api/v1/projects/main/studies/", file.read_bytes(), "application/json")
    assert (reply.status_code, reply.json()["error"]["message"]) == (400, f"Request, {cause}")
    with pytest.raises(CommandError, match="at most 12 systems, not 13"):
        call_command("load_study", file)
    assert not Study.objects.exists()

    study = make_study(manager.project, opened=False, outputs={f"s{n}": lambda turn: "go" for n in range(11)})
    page = browser.post(f"/p/main/studies/{study.pk}/setup/systems/", {"add": "planner"}, follow=True)
    assert "A study can have at most 12 systems, and this would make 13." in page.text


def test_the_form_words_too_many_scenarios(manager):
    make_games(manager.project, 1)
    form = {"name": "Pilot", "split": "test", "count": 100_001, "seed": 5}
    assert "at most 100,000 scenarios." in client_for(manager).post("/p/main/studies/new/", form).text
