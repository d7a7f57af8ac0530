import json
import re
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.accounts.identity import erase
from annotator.jobs.models import Job, Result
from annotator.storage.models import StoredFile
from evaluation.reports.ratings import measuring
from tests.factories import client_for, make_member, make_project, run_jobs

PAGE = "/p/main/studies/agreement/"
API = "/api/v1/projects/main/agreement/"
MTURK = (Path(__file__).parents[1] / "stats/tables/mturk.csv").read_bytes()
UNKNOWN = MTURK.replace(b"WorkerId", b"<b>who</b>")
ALPHA = pytest.approx(13 / 27)


@pytest.fixture
def client(project):
    return client_for(make_member(project, "reviewer"))


def upload(client, data, page=PAGE):
    return client.post(page, {"file": SimpleUploadedFile("my batch.csv", data)}).url


def test_the_page_shows_the_figures_the_reading_and_every_download(client):
    address = upload(client, MTURK)
    page = client.get(address)
    assert ">0.481<" in page.text
    assert "Left out: “Input.text”." in page.text
    assert [role for _, role in page.context["columns"]] == ["item", "rater", "ignored", "value"]
    files = {name: client.get(address + query) for query, name in re.findall(r'href="(\?download=([^"]+))"', page.text)}
    assert {"agreement.csv", "statistics.xlsx", "tables.tex"} < files.keys()
    assert all("attachment" in each["Content-Disposition"] for each in files.values())
    assert json.loads(files["statistics.json"].content)["criteria"]["better"]["alpha"] == ALPHA
    assert b"better,0.481481481481," in files["agreement.csv"].content
    assert not Job.objects.exists()


def test_columns_are_corrected_without_uploading_again(client):
    address = upload(client, UNKNOWN)
    page = client.get(address)
    assert "no column names the rater" in page.text
    assert "--rater" not in page.text
    assert "<b>" not in page.text
    assert [role for _, role in page.context["columns"]] == ["item", "", "", ""]
    corrected = {"role": ["item", "rater", "", ""]}
    assert client.get(address, corrected).context["found"].criteria["better"].alpha == ALPHA
    assert client.get(address, corrected | {"missing": "B, x"}).context["found"].criteria["better"].labels == ["A"]
    assert "cannot be read" in client.get(address, {"role": "boss"}, follow=True).text


def test_a_large_table_is_measured_by_a_job(client, monkeypatch):
    monkeypatch.setattr(measuring, "SMALL_CELLS", 10)
    address = upload(client, MTURK)
    assert "found" not in client.get(address).context
    assert "found" not in client.get(address).context
    assert [job.state for job in run_jobs()] == ["done"]
    assert client.get(address).context["found"].criteria["better"].alpha == ALPHA


@pytest.mark.parametrize("cells", [10, 5000])
def test_the_api_takes_the_commands_flags_and_keeps_nothing(client, monkeypatch, cells):
    monkeypatch.setattr(measuring, "SMALL_CELLS", cells)
    refused = client.post(API, {"file": SimpleUploadedFile("t.csv", UNKNOWN)})
    assert (refused.status_code, refused.json()["error"]["columns"][0]["role"]) == (400, "item")
    found = client.post(API, {"file": SimpleUploadedFile("t.csv", UNKNOWN), "rater": "<b>who</b>"}).json()
    assert found["criteria"]["better"]["alpha"] == ALPHA
    assert found["notes"][-1] == "Left out: “Input.text”."
    assert (StoredFile.objects.count(), Result.objects.count()) == (0, 0)


def test_a_table_opens_only_in_its_project_and_until_it_is_removed(client):
    address = upload(client, MTURK)
    outsider = client_for(make_member(make_project("other"), "manager"))
    elsewhere = address.replace("/main/", "/other/")
    assert "no longer kept" in outsider.get(elsewhere, follow=True).text
    outsider.post(elsewhere)
    assert client.get(address).status_code == 200
    client.post(address)
    assert "no longer kept" in client.get(address, follow=True).text
    assert not StoredFile.objects.exists()


def test_tables_go_with_their_project_and_when_someone_is_erased(client, project):
    other = make_project("other")
    upload(client_for(make_member(other, "manager")), MTURK, PAGE.replace("main", "other"))
    upload(client, MTURK)
    other.delete()
    assert StoredFile.objects.count() == 1
    erase(user=make_member(project, "evaluator").user, by=make_member(project, "manager").user)
    assert not StoredFile.objects.exists()
