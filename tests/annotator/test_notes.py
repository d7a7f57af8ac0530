"""A file that was not Unicode is said to be so, wherever it came in."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotator.formats.files import walk
from annotator.formats.gathering import gather
from annotator.notes import MOST_NOTES, taking_notes
from evaluation.studies.records import study_file
from tests.factories import client_for, run_jobs
from tests.study_factories import make_study

SAID = "is not Unicode, so it was read as Windows-1252"
CHAT = "<Architect> a café\n"


def outputs(study, encoding="cp1252"):
    scenario = study_file(study).scenarios[0]
    text = f"game,utterance,text\n{scenario.game},{scenario.utterance},a café\n"
    return SimpleUploadedFile("ours.csv", text.encode(encoding))


def test_a_command_says_it_beside_its_json(tmp_path, capsys):
    rows = [f"{item},{rater},taste,café {item}" for item in "12" for rater in "ab"]
    table = tmp_path / "t.csv"
    table.write_text("\n".join(["item,rater,criterion,label", *rows]), "cp1252")
    call_command("agreement", table, json=True)
    out, err = capsys.readouterr()
    assert json.loads(out)
    assert err.count(f"{table} {SAID}") == 1


def test_a_command_that_fails_says_it_too(tmp_path, capsys):
    (table := tmp_path / "t.csv").write_text("игра,оценка\n1,2", "cp1251")
    with pytest.raises(CommandError, match="no column names the item"):
        call_command("agreement", table)
    assert SAID in capsys.readouterr().err


def test_a_job_ends_with_it(manager):
    file = SimpleUploadedFile("chat.txt", CHAT.encode("cp1252"))
    client_for(manager).post("/api/v1/projects/main/imports/", {"files": file})
    [job] = run_jobs()
    assert job.state == "done"
    assert job.message.splitlines()[-1].startswith(f"chat.txt {SAID}")


def test_a_preview_says_it_once_though_its_form_read_the_file_too(project, manager):
    file = outputs(make_study(project, opened=False))
    form = {"name": "Second", "split": "test", "count": 6, "seed": 5, "listing": file}
    page = client_for(manager).post("/p/main/studies/new/", form, follow=True)
    assert page.context["found"].answered == {"ours": 1}
    assert page.text.count(f"ours.csv {SAID}") == 1


def test_a_page_that_answers_the_upload_itself_says_it(project, manager):
    file = outputs(make_study(project, opened=False))
    page = client_for(manager).post("/p/main/studies/metrics/", {"file": file})
    assert page.text.count(f"ours.csv {SAID}") == 1


def test_an_api_reply_says_it_and_no_later_page_does(project, manager):
    study, client = make_study(project, opened=False), client_for(manager)
    address = f"/api/v1/projects/main/studies/{study.pk}/outputs/?preview=true"
    [said] = client.post(address, {"file": outputs(study)}).json()["notes"]
    assert said.startswith(f"ours.csv {SAID}")
    assert "notes" not in client.post(address, {"file": outputs(study, "utf-16")}).json()
    assert SAID not in client.get("/p/main/").text


def test_an_api_reply_keeps_its_own_notes(project, manager):
    study, client = make_study(project, opened=False), client_for(manager)
    plain, noted = (
        client.post("/api/v1/projects/main/metrics/", {"file": outputs(study, encoding)}).json()
        for encoding in ("utf-8", "cp1252")
    )
    assert SAID in noted["notes"].pop(0)
    assert plain["notes"]
    assert noted == plain


def test_a_folder_gives_a_few_notes_and_none_of_what_was_skipped(tmp_path):
    (tmp_path / "a.xml").write_text("<café/>", "cp1252")
    for number in range(20):
        (tmp_path / f"game-{number}.txt").write_text(CHAT, "cp1252")
    with taking_notes((notes := []).append):
        assert len(gather(walk(tmp_path)).transcripts) == 20
    assert [f".txt {SAID}" in each for each in notes] == [True] * MOST_NOTES + [False]
    assert notes[-1].startswith("There are more")
