import csv
import io
import json
import subprocess
import zipfile
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.accounts.models import AuditEntry
from annotator.corpus.models import Demo
from annotator.discourse.campaigns.reviewing import send_back
from annotator.discourse.graphs import imported_graph
from annotator.discourse.models import Campaign, StoredGraph
from annotator.errors import ConflictError, UserError
from annotator.formats.registry import WRITERS
from annotator.jobs.catalogue import StoppedError
from annotator.library import staging
from annotator.library.importing import import_files
from annotator.rubrics.scheme import Focus, Scheme
from annotator.sdrt.graph import Group, Label, Link
from annotator.storage.models import StoredFile
from evaluation.releases import freezing
from evaluation.releases.models import Release
from evaluation.releases.plans import ReleasePlan
from parser_worker.site.demo import load_demo
from tests.annotator.discourse.campaigns.labelling import ACTS, EVERYTHING
from tests.annotator.discourse.campaigns.scenes import graphs_of, hand_over, links, make_campaign, make_team
from tests.corpora import corpus_path
from tests.evaluation.releases.scenes import files_of, finish, make_release, zip_of
from tests.factories import client_for, make_chat_games, make_project, run_jobs


def drawing(*triples):
    return lambda graph: replace(graph, links=(*graph.links, *links(*triples)))


def greeting(graph):
    return replace(graph, labels=tuple(Label(unit.id, "builder_act", "Greeting", "drawn") for unit in graph.units))


class Pilot:
    """Two of its three dialogues are approved."""

    def __init__(self, manager):
        make_chat_games(manager.project, 3, "train")
        self.team = make_team(manager.project, "annabel", "benedikt")
        self.campaign = make_campaign(manager, self.team, name="Pilot <b>*")
        self.reviews = finish(manager, self.team, self.campaign, drawing((0, 1, "Result")), 2)


@pytest.fixture
def pilot(manager):
    return Pilot(manager)


def run(*arguments):
    said = io.StringIO()
    call_command(*map(str, arguments), stdout=said)
    return said.getvalue()


def add(project, path):
    return str(import_files(project=project, files=[(path, path.name)]))


def content(stored):
    graph = stored.graph
    keys = {each.key for each in (*graph.links, *graph.labels)}
    return stored.game.split, graph.units, graph.groups, keys


def test_real_dialogues_come_back_the_same_in_an_empty_project_and_in_their_own(manager, tmp_path):
    project = manager.project
    entries = json.loads(corpus_path("msdc/DEV_32_bert.json").read_bytes())[:3]
    (tmp_path / "in").mkdir()
    (tmp_path / "in/msdc.json").write_text(json.dumps(entries))
    (tmp_path / "in/splits.json").write_text(json.dumps({"val": [entries[0]["id"].split("-")[0]]}))
    add(project, tmp_path / "in")
    add(project, corpus_path("builder_utterance_labels.json"))
    team = make_team(project, "annabel", "benedikt")
    campaign = make_campaign(manager, team, scheme=replace(EVERYTHING, speaker="builder"), start="import")

    def change(graph):
        done = {label.unit for label in graph.labels}
        said = [unit for unit in graph.units if unit.speaker == "Builder" and not unit.is_action]
        labels = [Label(unit.id, "builder_act", "Others", "drawn") for unit in said if unit.id not in done]
        span = Label(said[0].id, "mention", "Shape", "drawn", (0, 7))
        link = Link("u0", "group", "Narration", "drawn")
        return replace(
            graph,
            links=(*graph.links, link),
            groups=(Group("group", ("u2", "u3")),),
            labels=(*graph.labels, *labels, span),
        )

    approved = {each.game.dialogue_id: content(each) for each in finish(manager, team, campaign, change)}
    assert all(groups for _, _, groups, _ in approved.values())
    assert {split for split, *_ in approved.values()} == {"val", ""}
    run("export", "release", "test 1.0", "--campaign", campaign.pk, "--licence", "CC BY 4.0", "-o", tmp_path / "r.zip")
    zipfile.ZipFile(tmp_path / "r.zip").extractall(tmp_path / "out")
    folder = tmp_path / "out/test-1.0"
    checked = subprocess.run(["sha256sum", "-c", "--strict", "SHA256SUMS"], cwd=folder, capture_output=True, check=True)
    assert checked.stdout.count(b": OK\n") == sum(each.is_file() for each in folder.rglob("*")) - 1
    assert {each.name for each in (folder / "release-formats").iterdir()} == set(WRITERS)
    sheet = (folder / "DATASHEET.md").read_text()
    for fact in ("Narayan-Chen", "NCSA", "Shi, Feng and Lipani", "Imported from a file", "CC BY 4.0", "| all | 3 |"):
        assert fact in sheet

    for place, path, others in ((make_project(), tmp_path / "r.zip", 0), (project, folder, 3)):
        assert "3 graphs" in add(place, path)
        assert add(place, tmp_path / "r.zip").startswith("Nothing new")
        assert {game.dialogue_id: content(imported_graph(game)) for game in place.games.all()} == approved
        assert StoredGraph.objects.filter(game__project=place, source="import").count() == 3 + others
    assert "3 graphs" in add(make_project(), folder / "release-formats/glozz")


def test_a_second_pass_supersedes_its_first_and_the_changes_say_so(manager, pilot):
    first = make_release("1.0", pilot.campaign)
    assert "first release" in first.changes
    scheme = Scheme(focus=Focus(("Narration",)))
    second = make_campaign(
        manager, pilot.team, name="Again", scheme=scheme, start="campaign", follows=pilot.campaign.pk
    )
    [review] = finish(manager, pilot.team, second, drawing((1, 3, "Narration")), 1)
    both = make_release("1.1", second, pilot.campaign)
    assert (both.facts.dialogues, both.facts.links, both.facts.previous) == (2, 3, "1.0")
    [change] = csv.DictReader(io.StringIO(files_of(both)["changes.csv"].decode("utf-8-sig")))
    assert list(change.values())[1:] == [review.game.own_name, "added", "link", "Narration from 1 to 3"]
    assert "For 1 more, the graph of “Again” is here in its place." in both.datasheet
    alone = make_release("2", second)
    assert "| Dialogues | 0 | 1 |" in alone.changes
    assert {name.split("/")[1] for name in files_of(alone) if name.startswith("agreement/")} == {"pilot-b", "again"}


def test_it_names_nobody_and_outlasts_all_that_it_was_made_from(manager, pilot):
    release = make_release("1.0", pilot.campaign)
    for name, data in files_of(release).items():
        if name.endswith(".xlsx"):
            with zipfile.ZipFile(io.BytesIO(data)) as book:
                data = b"".join(map(book.read, book.namelist()))
        assert not any(each.user.username.encode() in data for each in [*pilot.team, manager]), name
    before = zip_of(release)
    hand_over(send_back, manager, graphs_of(pilot.campaign)[0], "Again, please.")
    StoredGraph.objects.filter(game__project=manager.project).update(based_on=None)
    StoredGraph.objects.all().delete()
    Campaign.objects.all().delete()
    staging.withdraw(manager.project, manager.project.corpora.get())
    staging.clear_withdrawn(manager.project)
    client = client_for(manager)
    assert not manager.project.games.exists()
    assert client.get(url("release-file", manager.project, release.pk)).getvalue() == before
    page = client.get(url("release", manager.project, release.pk)).text
    assert "Pilot &lt;b&gt;*" in page
    assert release.sha256 in page


def test_the_page_and_the_api_freeze_a_name_once(manager, pilot):
    project, client = manager.project, client_for(manager)
    plan = {"name": "v1.0", "campaigns": [pilot.campaign.pk], "about": "For **parsers**."}
    assert "2 of 3 dialogues approved" in client.get(url("new-release", project)).text
    assert client.post(url("new-release", project), plan).status_code == 302

    def post(**changes):
        return client.post(url("api-releases", project), plan | changes, content_type="application/json")

    assert post().json()["id"] == project.jobs.get(task="release").pk
    assert post(name="V1.0 ", about="").status_code == 409
    assert [job.state for job in run_jobs()] == ["done"]
    refused = client.post(url("new-release", project), plan | {"about": "Keep these words."})
    assert "a release never changes" in refused.text
    assert "Keep these words." in refused.text
    assert [post(**each).status_code for each in ({}, {"name": "…"}, {"name": "2", "campaigns": []})] == [409, 400, 400]
    [row] = client.get(url("api-releases", project)).json()["results"]
    sent = client.get(row["download_url"])
    assert sent.getvalue() == zip_of(Release.objects.get())
    assert f"{project.slug}-v1.0.zip" in sent["Content-Disposition"]
    assert "For **parsers**." in client.get(url("new-release", project)).text
    assert AuditEntry.objects.filter(action__startswith="Started to freeze the release “v1.0”").count() == 2


def test_a_stopped_or_repeated_job_leaves_one_whole_release_or_none(manager, pilot, monkeypatch):
    project, plan = manager.project, ReleasePlan("1.0", [pilot.campaign.pk])
    zips = StoredFile.objects.filter(name__startswith="releases/")

    def cancelling(stage, *_):
        if stage == "Finishing":
            raise StoppedError

    with monkeypatch.context() as killed:  # a killed process clears nothing up
        killed.setattr(freezing, "withdraw", len)
        with pytest.raises(StoppedError):
            freezing.freeze(project=project, plan=plan, key="job", progress=cancelling)
    assert (Release.objects.count(), zips.count()) == (0, 1)
    release = freezing.freeze(project=project, plan=plan, key="job")
    assert freezing.freeze(project=project, plan=plan, key="job") == release
    zips.update(created=timezone.now() - timedelta(days=1))
    freezing.clear_unreleased()
    assert zips.get().name == release.file
    with pytest.raises(ConflictError):
        freezing.freeze(project=project, plan=plan, key="another")


def test_what_cannot_be_released_is_refused_with_its_cause(manager, pilot, tmp_path):
    with pytest.raises(UserError, match="has no approved graph yet"):
        make_release("1", make_campaign(manager, pilot.team))
    with pytest.raises(UserError, match="has no review"):
        make_release("1", make_campaign(manager, pilot.team, rounds=0))
    acts = make_campaign(manager, pilot.team[:1], scheme=replace(ACTS, speaker=None))
    finish(manager, pilot.team[:1], acts, greeting)
    with pytest.raises(UserError, match="share 2 dialogues"):
        make_release("1", pilot.campaign, acts)
    with pytest.raises(CommandError, match="This project has no release"):
        run("export", "release", "-o", tmp_path)


def test_the_demo_says_what_it_is_wherever_it_goes(manager, pilot, tmp_path):
    project = manager.project
    load_demo(project)
    demo = make_campaign(manager, pilot.team, split="demo", number=1)
    finish(manager, pilot.team, demo, drawing((0, 1, "Result")))
    with pytest.raises(UserError, match="never released together"):
        make_release("mixed", demo, pilot.campaign)
    release = make_release("try", demo)
    assert "This is demo data" in release.datasheet
    (tmp_path / "r.zip").write_bytes(zip_of(release))
    for place in (make_project(), project):
        assert "New corpus: Demo (model-written)" in add(place, tmp_path / "r.zip")
    Demo.objects.all().delete()
    assert zip_of(Release.objects.get()) == (tmp_path / "r.zip").read_bytes()


def test_the_datasheet_credits_no_model_with_what_people_gave(manager):
    make_chat_games(manager.project, 1)
    team = make_team(manager.project, "annabel")
    campaign = make_campaign(manager, team, scheme=replace(EVERYTHING, pointing=()))

    def change(graph):
        first, second, *rest = greeting(graph).labels
        labels = (replace(first, origin="accepted"), replace(second, origin="suggested"), *rest)
        drawn = (
            Link("u0", "u1", "Result", "accepted"),  # as a settled dispute is
            Link("u1", "u2", "Result", "accepted", "bilstm", 0.9),
            Link("u0", "u2", "Narration", "accepted", "bilstm"),
        )
        return replace(graph, links=drawn, labels=labels)

    finish(manager, team, campaign, change)
    sheet = make_release("1.0", campaign).datasheet
    for row in (
        "as when a dispute is settled | 1 | 1 |",
        "not looked at again | 0 | 1 |",
        "Suggested by a model, and accepted by a person | 1 | 0 |",
        "accepted or changed by a person | 1 | 0 |",
    ):
        assert row in sheet
    assert "left standing" not in sheet
