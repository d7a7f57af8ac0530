"""Labels in a campaign's report, its cases and files, and in the search."""

import csv
import io
import json

import pytest
from django.core.management import CommandError
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.discourse.campaigns.reviewing import approve, send_back, start_review, submit
from annotator.discourse.exports import choices
from annotator.discourse.labels_only import DIGEST
from annotator.discourse.models import StoredGraph
from annotator.rubrics.scheme import Focus, Scheme
from annotator.sdrt.graph import Label
from evaluation.reports.discourse import computing
from evaluation.reports.files.bundle import zipped
from evaluation.reports.files.catalogue import CAMPAIGN_FILES
from tests.annotator.discourse.campaigns.labelling import ACTS, EVERYTHING, label_all, make_labelling
from tests.annotator.discourse.campaigns.scenes import graphs_of, hand_over, links, save
from tests.annotator.discourse.campaigns.test_labelling import act, imported, mention
from tests.evaluation.reports.discourse.test_campaign_files import all_text, run, unzipped
from tests.evaluation.reports.discourse.test_campaign_report import get, pick, tables
from tests.factories import client_for, make_chat_games, make_cube_games, make_member, run_jobs

BLOCK = (13, 0, 8)


def finish(member, stored, *labels, drawn=()):
    save(member, stored, replace(stored.graph, labels=labels, links=links(*drawn)), 30)
    hand_over(submit, member, stored)


@pytest.fixture
def labelled(manager, team):
    """Unit 2 is the Builder's “Like this?”."""
    imported(*make_cube_games(manager.project, 1))
    made = make_labelling(manager, team, EVERYTHING)
    [hers], [his] = (graphs_of(made, member) for member in team)
    for member, stored, value in ((team[0], hers, "Greeting"), (team[1], his, "Others")):
        label_all(member, stored, "Greeting", scheme=EVERYTHING)
        others = [each for each in stored.graph.labels if each.unit != "u2"]
        spans = [mention("u2", (5, 9), BLOCK), *[mention("u2", (0, 4))] * (stored is hers)]
        finish(member, stored, *others, act("u2", value), *spans, drawn=[(0, 1, "Result")])
    return made


def recomputed(manager, campaign, tmp_path):
    data = get(manager, "campaign-export", campaign, "bundle.zip").getvalue()
    assert b"anna" not in all_text(data)
    (tmp_path / "bundle.zip").write_bytes(data)
    assert "All equal the bundle's.\n" in run("recompute", tmp_path / "bundle.zip")
    return unzipped(data)


def test_the_report_its_cases_and_its_files_hold_the_labels_as_first_submitted(manager, team, labelled, tmp_path):
    before = tables(manager, labelled)
    [his] = graphs_of(labelled, team[1])
    hand_over(send_back, manager, his, "Look at unit 2.")
    label_all(team[1], his, "Greeting", scheme=EVERYTHING)
    hand_over(submit, team[1], his)
    after = tables(manager, labelled)
    assert [key for key in after if after[key] != before[key]] == ["annotators", "reviewers"]
    [overall] = after["label-agreement"]
    assert overall["raw"] == pytest.approx(1 - 1 / overall["units"])
    assert after["span-agreement"][0]["spans"] == pytest.approx(2 / 3)
    assert pick(after["span-blocks"][0], "both", "block_f1") == (1, 1)

    page = get(manager, "campaign-report", labelled).text
    assert all(each in page for each in ("Agreement on links", "Agreement on labels", 'id="confusion-mention"'))
    assert "criterion=builder_act&amp;first=Greeting&amp;second=Others" in page
    for cell in after["label-confusion"]:
        query = {"criterion": cell["criterion"], "first": cell["first_label"], "second": cell["second_label"]}
        found = get(manager, "api-campaign-label-cases", labelled, **query).json()
        assert found["count"] == len(found["results"]) == cell["count"]
    page = get(
        manager, "campaign-label-cases", labelled, criterion="mention", first="Shape", second="(not marked)"
    ).text
    assert "<mark>Like</mark> this?" in page
    assert f"{url('graph', manager.project, his.pk)}#unit=u2" in page
    assert get(manager, "api-campaign-label-cases", labelled, criterion="mood").status_code == 400

    files = {name: get(manager, "campaign-export", labelled, name).getvalue() for name in CAMPAIGN_FILES}
    assert b"F1 between annotators was 0.667 over whole spans" in files["methods.txt"]
    assert b"tab:span-blocks" in files["tables.tex"]
    assert b"label-by-label" in unzipped(files["statistics.xlsx"])["xl/workbook.xml"]
    assert {"agreement.svg", "label-by-label.svg", "label-use.svg"} <= unzipped(files["charts.zip"]).keys()
    bundle = recomputed(manager, labelled, tmp_path)
    record = json.loads(bundle["campaign.json"])
    record["submissions"][0]["graph"]["labels"][0]["unit"] = "u99"
    (tmp_path / "bad.zip").write_bytes(zipped(bundle | {"campaign.json": json.dumps(record).encode()}))
    with pytest.raises(CommandError, match="has a label on a unit"):
        run("recompute", tmp_path / "bad.zip")


def test_imported_labels_and_a_second_pass_are_measured_against_their_start(manager, team, tmp_path, monkeypatch):
    [game] = make_chat_games(manager.project, 1)
    imported(game, *(act(f"u{n}", "Greeting", "imported") for n in (0, 1, 2, 6)))  # 1 is the Guide's
    first = make_labelling(manager, team[:1], replace(ACTS, links=True), start="import")
    [stored] = graphs_of(first)
    kept = [each for each in stored.graph.labels if each.unit != "u6"]
    finish(team[0], stored, *kept, act("u6", "Others", "changed"), drawn=[(0, 1, "Result"), (1, 3, "Narration")])
    found = tables(manager, first)
    assert pick(found["label-suggestions"][0], "suggested", "left", "changed", "added") == (3, 2, 1, 1)
    assert found["label-prefilling"][0]["closeness"] == pytest.approx(2 / 3)
    recomputed(manager, first, tmp_path)

    review = start_review(member=manager, item=stored.assignment.item)
    named = tuple(replace(each, drawn_by=("anna",)) for each in review.graph.labels)
    save(manager, review, replace(review.graph, labels=named))
    hand_over(approve, manager, review)
    scheme = Scheme(focus=Focus(("Narration",), ("builder_act",)))
    second = make_labelling(manager, team, scheme, start="campaign", follows=first.pk, name="Again")
    for member, source in zip(team, (1, 2), strict=True):
        [own] = graphs_of(second, member)
        finish(member, own, *own.graph.labels, drawn=[(0, 1, "Result"), (source, 3, "Narration")])
    recomputed(manager, second, tmp_path)
    monkeypatch.setattr(computing, "LARGE", 0)  # so that the stored result is read back
    found = tables(manager, second)
    assert pick(found["agreement"][0], "first", "shared") == (1, 0)
    assert found["prefilling"][0]["start_typed_f1"] == 0.5
    assert pick(found["label-suggestions"][0], "suggested", "left") == (6, 6)
    assert get(manager, "api-campaign-cases", second, first="Result", second="Result").json()["count"] == 0
    assert "second pass over the approved graphs of the campaign “Pilot”".encode() in (
        get(manager, "api-campaign-export", second, "methods.txt").getvalue()
    )
    run_jobs()
    assert "The rest was locked" in get(manager, "campaign-report", second).text


def test_a_campaign_of_labels_alone_shows_nothing_of_links(manager, team):
    imported(*make_chat_games(manager.project, 1))
    campaign = make_labelling(manager, team)
    for member in team:
        assert "Agreement is undefined" in get(manager, "campaign-report", campaign).text
        assert get(manager, "campaign-export", campaign, "tables.tex").status_code == 200
        [stored] = graphs_of(campaign, member)
        label_all(member, stored, "Greeting", "Others")
        hand_over(submit, member, stored)
    page = get(manager, "campaign-report", campaign).text
    assert "Krippendorff&#x27;s nominal alpha was 1.000" in page
    assert [each for each in ("Typed F1", "no link", "Tables 1 to 3", ">Links<") if each in page] == []


def search(member, route="api-labels", **query):
    return client_for(member).get(url(route, member.project), query)


def test_the_search_finds_labels_and_spans(manager, team, labelled, monkeypatch):
    def found(member=manager, **query):
        hits = search(member, **{"source": "person", "owner": "anna"} | query).json()["results"]
        return [hit["span"]["words"] if hit["span"] else hit["label"] for hit in hits]

    assert found(text="LIKE this") == ["Greeting", "Like", "this"]
    assert found(text="like", within="span") == ["Like"]
    assert found(text="like", kind="unit") == ["Greeting"]
    assert [found(kind=kind) for kind in ("pointing", "not-pointing")] == [["this"], ["Like"]]
    assert found(criterion="mention") == found(value="Shape") == found(text="sha", within="label") == ["Like", "this"]
    assert found(owner="ben", value="Others", origin="drawn") == ["Others"]
    assert found(origin="suggested") == found(kind="span", speaker="Nobody") == []
    assert search(manager, kind="blocks").status_code == 400
    assert search(team[0]).status_code == 403

    [hers] = graphs_of(labelled, team[0])
    query = {"source": "person", "kind": "pointing"}
    page = search(manager, "label-search", **query).text
    assert all(
        each in page for each in ("2 labels in 2 graphs", "Like <mark>this</mark>?", '<optgroup label="Mention">')
    )
    assert f"{url('graph', manager.project, hers.pk)}#unit=u2" in page
    written = search(manager, "label-search", **query, download="csv").content.decode("utf-8-sig")
    rows = [pick(each, "unit", "words", "blocks") for each in csv.DictReader(io.StringIO(written))]
    assert rows == [("2", "this", "(13,0,8)")] * 2

    review = start_review(member=manager, item=hers.assignment.item)
    assert {each.origin for each in review.graph.labels if each.unit == "u2"} >= {"disputed"}
    assert found(source="review", owner="", text="like this") == ["this"]

    monkeypatch.setattr(choices, "LARGE", 1)
    reviewer = make_member(manager.project, "reviewer")
    assert "a job computes this" in search(reviewer, "label-search", **query).text
    run_jobs()
    assert "2 labels in 2 graphs" in search(reviewer, "label-search", **query).text


def test_a_graph_that_only_holds_imported_labels_is_searched_but_not_counted(manager):
    for game in make_chat_games(manager.project, 2):
        stored = imported(game, Label("u0", "note", "<b>=1</b>", "imported"))
    StoredGraph.objects.filter(pk=stored.pk).update(digest=DIGEST)
    assert search(manager).json()["count"] == 2
    assert "<b>=1" not in search(manager, "label-search").text
    assert search(manager, "api-graph-tables").json()["graphs"] == search(manager, "api-links").json()["count"] == 1
