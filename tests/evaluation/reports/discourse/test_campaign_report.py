import csv
import io

from annotator.accounts.access import url
from annotator.discourse.campaigns.reviewing import send_back, submit
from annotator.discourse.models import StoredGraph
from evaluation.stats import campaign_report
from evaluation.stats.tables import Cell, Column, Row, Table
from tests.annotator.discourse.campaigns.scenes import annotate, draw, graphs_of, hand_over, make_campaign
from tests.evaluation.reports.discourse.conftest import SHARED
from tests.factories import client_for, make_games, make_member, make_project


def get(member, route, campaign, *file, **query):
    return client_for(member).get(url(route, member.project, campaign.pk, *file), query)


def tables(member, campaign, **query):
    reply = get(member, "api-campaign-report", campaign, **query).json()
    return {table["name"]: table["rows"] for table in reply["tables"]}


def pick(row, *keys):
    return tuple(row[key] for key in keys)


def test_figures_are_those_from_before_any_review(manager, team, campaign):
    before = tables(manager, campaign)
    [hers] = graphs_of(campaign, team[0])
    hand_over(send_back, manager, hers, "Look at unit 3.")
    annotate(team[0], hers, *SHARED, (2, 3, "Comment"), (1, 3, "Narration"), seconds=30)
    after = tables(manager, campaign)
    assert [after[name] == before[name] for name in ("agreement", "by-type", "confusion")] == [True] * 3

    [row] = after["agreement"]
    assert pick(row, "pair", "link_f1", "typed_f1", "kappa", "kappa_n") == ("anna and ben", 0.75, 0.5, 0.4, 3)
    assert (row["link_low"], row["undefined"]["link_low"]) == (None, "fewer than two targets")
    assert [pick(each, "distance", "link_f1") for each in after["by-distance"]] == [("1", 1), ("2", 0), ("3", 0)]
    keys = ("annotator", "graphs", "edits", "minutes", "returned", "all_edits", "all_minutes")
    assert [pick(each, *keys) for each in after["annotators"]] == [
        ("anna", 1, 2, 1.5, 1, 3, 2),
        ("ben", 1, 1, 0.75, 0, 1, 0.75),
    ]
    assert [pick(each, "approved", "returned") for each in after["reviewers"]] == [(0, 1)]


def test_the_page_and_the_downloads_hold_the_api_s_figures(manager, campaign):
    for table in get(manager, "api-campaign-report", campaign).json()["tables"]:
        text = get(manager, "campaign-export", campaign, f"{table['name']}.csv", names=1).content
        written = csv.DictReader(io.StringIO(text.decode("utf-8-sig")))
        for row, line in zip(table["rows"], written, strict=False):
            for column in table["columns"]:
                value = row[column["key"]]
                empty = "(no link)" if column["digits"] is None else ""
                assert line[column["label"]] == (empty if value is None else str(value))
    page = get(manager, "campaign-report", campaign).text
    assert all(figure in page for figure in (">0.750<", ">0.500<", ">0.400<", "fewer than two targets"))


def test_each_cell_of_the_matrix_leads_to_its_cases(manager, campaign):
    cells = tables(manager, campaign)["confusion"]
    assert len(cells) == 5
    for cell in cells:
        query = {"pair": cell["pair"], "first": cell["first_type"] or "", "second": cell["second_type"] or ""}
        [case] = get(manager, "api-campaign-cases", campaign, **query).json()["results"]
        assert (case["first"]["type"], case["second"]["type"]) == pick(cell, "first_type", "second_type")
    [case] = get(manager, "api-campaign-cases", campaign, second="Narration").json()["results"]
    assert (case["source"]["number"], case["target"]["number"]) == (1, 3)


def test_prefilled_blank_and_trained_on_dialogues_are_reported_apart(manager, team):
    make_games(manager.project, 4)
    campaign = make_campaign(manager, team, start="parser", parser="bilstm", blank_share=0.375)
    seen = next(e for e in campaign.entries if not e.assignments.filter(graph__based_on=None).exists())
    StoredGraph.objects.filter(pk=seen.start_graph_id).update(trained_on=True)
    for member in team:
        for stored in graphs_of(campaign, member):
            if not stored.based_on:
                draw(member, stored, (0, 1 + team.index(member), "Alternation"), seconds=120)
            hand_over(submit, member, stored)

    rows = {pick(row, "dialogues", "start"): row for row in tables(manager, campaign)["prefilling"]}
    keys = ("graphs", "pairs", "typed_f1", "minutes", "start_typed_f1")
    assert {name: pick(row, *keys) for name, row in rows.items()} == {
        ("new to the parser", "pre-filled"): (3, 1, 1, 0, 1),
        ("new to the parser", "blank"): (3, 1, 0, 6, 0),
        ("new to the parser", "one of each"): (None, 1, 0, None, None),
        ("trained on", "pre-filled"): (2, 1, 1, 0, 1),
    }
    [narrowed] = tables(manager, campaign, start="prefilled", trained_on="false")["agreement"]
    assert pick(narrowed, "dialogues", "typed_f1") == (1, 1)
    assert "trained on 1 of these" in get(manager, "campaign-report", campaign).text


def test_with_nothing_shared_agreement_is_undefined(manager, team):
    make_games(manager.project, 1)
    campaign = make_campaign(manager, team, start="parser", parser="bilstm")
    hand_over(submit, team[0], graphs_of(campaign, team[0])[0])
    [row] = tables(manager, campaign)["prefilling"]
    assert (row["link_f1"], row["undefined"]["link_f1"]) == (None, "no dialogue was submitted twice")
    assert "Agreement is undefined" in get(manager, "campaign-report", campaign).text


def test_cases_stay_hidden_from_a_manager_who_has_yet_to_annotate_them(manager, team):
    make_games(manager.project, 1)
    campaign = make_campaign(manager, [*team, manager])
    for member in team:
        annotate(member, graphs_of(campaign, member)[0], *SHARED)
    reviewer, query = make_member(manager.project, "reviewer"), {"first": "Result", "second": "Result"}
    assert [get(m, "api-campaign-cases", campaign, **query).json()["count"] for m in (reviewer, manager)] == [1, 0]


def test_roles_projects_and_bad_queries(manager, team, campaign):
    outsider = make_member(make_project(), "manager")
    for route in ("campaign-report", "campaign-cases", "api-campaign-report", "api-campaign-cases"):
        assert [get(member, route, campaign).status_code for member in (team[0], outsider)] == [403, 404]
    assert get(manager, "api-campaign-report", campaign, start="sideways").status_code == 400


def test_a_new_statistic_needs_one_registration(manager, campaign, monkeypatch):
    def graphs(submissions):
        rows = [Row(["All"], [Cell(len(submissions.all))])]
        yield Table("graphs", "results", "Graphs so far", "", ["Who"], [Column("n", "count")], rows)

    monkeypatch.setattr(campaign_report, "STATISTICS", [*campaign_report.STATISTICS, graphs])
    assert tables(manager, campaign)["graphs"][0]["n"] == 2
    assert "Graphs so far" in get(manager, "campaign-report", campaign).text
    assert "Graphs so far" in get(manager, "campaign-export", campaign, "tables.tex").text
    assert "All,2" in get(manager, "campaign-export", campaign, "graphs.csv").text
