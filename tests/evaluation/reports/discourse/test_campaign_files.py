import csv
import io
import json
import shutil
import subprocess
import zipfile

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from annotator.accounts.access import url
from annotator.accounts.models import User
from annotator.discourse.models import Campaign
from evaluation.reports.files.bundle import zipped
from evaluation.reports.files.catalogue import CAMPAIGN_FILES
from tests.annotator.discourse.campaigns.scenes import annotate, graphs_of, make_campaign, make_team
from tests.evaluation.reports.discourse.conftest import SHARED
from tests.factories import client_for, make_games, make_member, make_project

HOSTILE = r"=1+1 \input{x} 50% & $_<b>"


def get(member, campaign, file, route="campaign-export", **query):
    return client_for(member).get(url(route, member.project, campaign.pk, file), query)


def unzipped(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def all_text(data):
    return b"".join(unzipped(data).values()) if data.startswith(b"PK") else data


def run(*arguments):
    call_command(*arguments, stdout=(out := io.StringIO()), stderr=io.StringIO())
    return out.getvalue()


def test_the_page_the_api_the_command_and_recompute_give_the_same_files(manager, campaign, tmp_path):
    run("export", "campaign", "-o", tmp_path / "all")
    said = run("recompute", tmp_path / "all/bundle.zip", "-o", tmp_path / "again")
    assert "All equal the bundle's" in said
    page = client_for(manager).get(url("campaign-report", manager.project, campaign.pk)).text
    for file in CAMPAIGN_FILES:
        assert url("campaign-export", manager.project, campaign.pk, file) in page
        copies = [(tmp_path / folder / file).read_bytes() for folder in ("all", "again")]
        copies.append(get(manager, campaign, file).content)
        copies.append(get(manager, campaign, file, "api-campaign-export").content)
        if file.endswith(".xlsx"):  # which holds the time
            copies = [unzipped(each)["xl/worksheets/sheet2.xml"] for each in copies]
        assert len(set(copies)) == 1, file


def test_each_kind_of_file_holds_the_figures(manager, campaign):
    def text(file):
        return get(manager, campaign, file).content.decode("utf-8-sig")

    row = next(csv.DictReader(io.StringIO(text("agreement.csv"))))
    assert [row[name] for name in ("Annotators", "Link F1", "Kappa")] == ["P1 and P2", "0.75", "0.4"]
    assert "confusion,P1 and P2 / Narration,(no link),Count,count,1," in text("statistics.csv")
    assert "P1 and P2 & 1 & 1 & 4 & 4 & 2 & 0.750 & 0.500 & 0.400" in text("tables.tex")
    assert ">0.750<" in text("agreement.svg")
    assert "2 annotators submitted 2 of the 2 planned graphs" in text("methods.txt")
    assert "0.750 over directed links and 0.500 over typed links" in text("methods.txt")
    assert "(n = 3) was 0.400" in text("methods.txt")


def test_people_are_pseudonymous_unless_asked_and_always_in_the_bundle(manager, campaign):
    def naming(**query):
        files = {file: get(manager, campaign, file, **query).content for file in CAMPAIGN_FILES}
        return {file for file, content in files.items() if b"anna" in all_text(content)}

    assert naming() == set()
    assert naming(names=1) == set(CAMPAIGN_FILES) - {"bundle.zip", "methods.txt"}


def test_pseudonyms_keep_the_order_of_ten_or_more_names(manager):
    make_games(manager.project, 5)
    team = make_team(manager.project, *"jihgfedcba")
    campaign = make_campaign(manager, team, overlap=2)
    for member in team:
        annotate(member, graphs_of(campaign, member)[0], *SHARED)
    tables = get(manager, campaign, "statistics.json", names=1).json()["tables"]
    [people] = (table["rows"] for table in tables if table["key"] == "annotators")
    assert [row["labels"][0] for row in people] == list("abcdefghij")


def test_users_text_stays_text(manager, campaign, tmp_path):
    Campaign.objects.update(name=HOSTILE)
    User.objects.filter(username="anna").update(username=HOSTILE)
    content = get(manager, campaign, "statistics.xlsx", names=1).content
    book = openpyxl.load_workbook(io.BytesIO(content))
    for cell in (book["about"]["A1"], book["annotators"]["A2"]):
        assert (cell.value, cell.data_type) == (HOSTILE, "s")
    assert b"'=1+1" in get(manager, campaign, "annotators.csv", names=1).content
    latex = get(manager, campaign, "tables.tex", names=1).content
    assert rb"$\backslash$input" in latex
    assert rb"\input" not in latex
    if shutil.which("pdflatex"):
        (tmp_path / "t.tex").write_bytes(latex)
        flags = ["-halt-on-error", "-interaction=batchmode", "-no-shell-escape", "-draftmode"]
        subprocess.run(["pdflatex", *flags, "t.tex"], cwd=tmp_path, check=True)


def test_a_bundle_keeps_its_scope(manager, campaign, tmp_path):
    run("export", "campaign", "Pilot", "--start", "prefilled", "-o", tmp_path / "bundle.zip")
    bundle = get(manager, campaign, "bundle.zip", start="prefilled").content
    assert (tmp_path / "bundle.zip").read_bytes() == bundle
    again = json.loads(run("recompute", tmp_path / "bundle.zip", "--json"))
    assert (again["scope"]["start"], again["tables"][0]["rows"]) == ("prefilled", [])


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (lambda first: first["graph"]["links"].pop(), "agreement, row P1 and P2, column First"),
        (lambda first: first.update(seconds=1), "annotators, row P1, column Minutes"),
        (lambda first: first["graph"]["links"][0].update(target="gone"), "a unit that it lacks"),
        (lambda first: first["graph"].update(groups=[{"id": "g", "members": ["g"]}]), "holds itself"),
        (lambda first: first.update(annotator="P2"), "is there twice"),
        (lambda first: first.update(dialogue=0), "is not listed"),
        (lambda first: first.pop("graph"), "campaign.json"),
    ],
)
def test_recompute_notices_an_edited_bundle(manager, campaign, tmp_path, change, error):
    files = unzipped(get(manager, campaign, "bundle.zip").content)
    record = json.loads(files["campaign.json"])
    change(record["submissions"][0])
    (tmp_path / "b.zip").write_bytes(zipped(files | {"campaign.json": json.dumps(record).encode()}))
    with pytest.raises(CommandError, match=error):
        run("recompute", tmp_path / "b.zip")


def test_a_campaign_with_no_work_has_every_file(manager, team):
    make_games(manager.project, 1)
    campaign = make_campaign(manager, team)
    assert {get(manager, campaign, file).status_code for file in CAMPAIGN_FILES} == {200}
    assert "Agreement is undefined" in get(manager, campaign, "methods.txt").text


def test_the_bundle_is_kept_from_a_manager_who_has_yet_to_annotate(manager, team):
    make_games(manager.project, 1)
    campaign = make_campaign(manager, [*team, manager])
    annotate(team[0], graphs_of(campaign, team[0])[0], *SHARED)
    reviewer = make_member(manager.project, "reviewer")
    for route in ("campaign-export", "api-campaign-export"):
        assert get(reviewer, campaign, "bundle.zip", route).status_code == 200
        refusal = get(manager, campaign, "bundle.zip", route)
        assert (refusal.status_code, "Submit yours first" in refusal.text) == (403, True)


@pytest.mark.parametrize("route", ["campaign-export", "api-campaign-export"])
def test_roles_and_projects(manager, team, campaign, route):
    outsider = make_member(make_project(), "manager")
    assert get(team[0], campaign, "tables.tex", route).status_code == 403
    assert get(outsider, campaign, "tables.tex", route).status_code == 404


def test_bad_choices_are_explained(manager, campaign):
    unknown = get(manager, campaign, "tables.pdf", "api-campaign-export")
    assert (unknown.status_code, "There is no export" in unknown.text) == (400, True)
    sideways = get(manager, campaign, "tables.tex", "api-campaign-export", start="sideways")
    assert (sideways.status_code, "sideways" in sideways.text) == (400, True)


def test_dialogues_with_no_target_are_not_called_targets(manager, team):
    make_games(manager.project, 3)
    campaign = make_campaign(manager, team)
    manager.project.games.update(target=None)
    for graph in graphs_of(campaign, team[0]):
        annotate(team[0], graph, *SHARED)
    for number, graph in enumerate(graphs_of(campaign, team[1])):
        annotate(team[1], graph, *SHARED[: 1 + number % 2])
    page = client_for(manager).get(url("campaign-report", manager.project, campaign.pk)).text
    assert "3 targets or dialogues" in page
    for text in (page, get(manager, campaign, "tables.tex").text):
        assert "resamples of whole targets or dialogues." in text
        assert "fewer than 20 targets or dialogues are unreliable" in text
