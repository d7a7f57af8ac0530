"""What jobs compute and store for a large campaign equals what a request computes for a small one."""

import pytest

from annotator.accounts.access import url
from annotator.accounts.models import Membership
from annotator.discourse.exports import choices
from annotator.discourse.models import Comment
from annotator.jobs.models import Job, Worker
from evaluation.reports.discourse import computing, report_page
from evaluation.reports.discourse.paging import Paged
from tests.annotator.discourse.campaigns.scenes import annotate, draw, graphs_of, make_campaign, make_team
from tests.evaluation.reports.discourse.conftest import SHARED
from tests.factories import client_for, make_games, run_jobs


@pytest.fixture
def trio(manager):
    make_games(manager.project, 3)
    team = make_team(manager.project, "anna", "ben", "chloe")
    campaign = make_campaign(manager, team)
    for number, member in enumerate(team):
        for stored in graphs_of(campaign, member)[: 3 - number // 2]:
            annotate(member, stored, *SHARED, (2, 3, "Result"), (number, 3, "Narration"))
    return campaign, team


@pytest.fixture
def enlarge(monkeypatch):
    def make_everything_large():
        monkeypatch.setattr(computing, "LARGE", 0)
        monkeypatch.setattr(choices, "LARGE", 1)

    return make_everything_large


@pytest.fixture
def get(manager):
    client = client_for(manager)
    return lambda route, *parts, **query: client.get(url(route, manager.project, *parts), query)


def test_one_computation_serves_the_page_each_pair_the_cases_and_every_file(trio, get, enlarge, monkeypatch):
    pk = trio[0].pk

    def everything():
        pairs = ("", "anna and ben", "ben and chloe")
        matrices = [get("campaign-report", pk, pair=pair).context["matrix"]["rows"] for pair in pairs]
        files = [get("api-campaign-export", pk, file, names=1).getvalue() for file in ("confusion.csv", "bundle.zip")]
        cases = list(get("campaign-cases", pk, first="Narration").context["page"])
        return matrices, files, cases, get("api-campaign-report", pk).json()

    small = everything()
    assert len(small[2]) == 7
    assert small[0][0] != small[0][1] != small[0][2]
    enlarge()
    computed, compute = [], computing.compute
    monkeypatch.setattr(computing, "compute", lambda *given: computed.append(1) or compute(*given))
    for route in ("campaign-report", "campaign-cases"):
        assert "a job computes this" in get(route, pk).text
    assert [job.state for job in run_jobs()] == ["done"]
    assert (everything(), computed) == (small, [1])


def test_a_chart_of_many_pairs_is_cut_on_the_page_and_whole_in_its_file(trio, get, monkeypatch):
    monkeypatch.setattr(report_page, "MOST_ROWS", 2)
    chart = get("campaign-report", trio[0].pk).context["charts"][0]
    assert chart["title"] == "Graph agreement, the first 2 of 4 rows"
    assert chart["categories"] == ["all pairs", "anna and ben"]
    assert [len(each["bars"]) for each in chart["series"]] == [2, 2]
    assert b"ben and chloe" in get("campaign-export", trio[0].pk, "agreement.svg", names=1).getvalue()


def test_a_stored_report_follows_edits_and_submissions(trio, get, enlarge):
    campaign, (*_, chloe) = trio
    enlarge()

    def figures():
        report = get("api-campaign-report", campaign.pk).json()
        [people] = (table["rows"] for table in report["tables"] if table["name"] == "annotators")
        return report["submitted"], people[-1]["all_edits"]

    assert figures() == (8, 2)
    draw(chloe, last := graphs_of(campaign, chloe)[-1], *SHARED[:1])
    assert "They have changed since" in get("campaign-report", campaign.pk).text
    assert figures() == (8, 3)
    annotate(chloe, last, *SHARED)
    assert figures() == (9, 4)


def test_cases_and_links_are_paged_without_gap_or_repeat(trio, get, enlarge):
    searches = {
        ("api-campaign-cases", trio[0].pk): {"first": "Result", "second": "Result"},
        ("api-links",): {"source": "person", "type": "Result"},
    }
    whole = [get(*route, **query).json()["results"] for route, query in searches.items()]
    assert list(map(len, whole)) == [10, 16]
    enlarge()
    for (route, query), expected in zip(searches.items(), whole, strict=True):
        pages = [get(*route, **query, page_size=5, page=n + 1).json() for n in range(-(-len(expected) // 5))]
        assert [each for page in pages for each in page["results"]] == expected


def test_a_page_makes_only_its_own_entries():
    asked = []
    paged = Paged([("ab", 2), ("cde", 3), ("f", 1)], lambda keys: asked.extend(keys) or map(list, keys))
    assert (len(paged), paged[3:6], asked) == (6, ["d", "e", "f"], ["cde", "f"])


def test_a_large_search_is_a_job_and_follows_edits(trio, get, enlarge):
    campaign, (*_, chloe) = trio
    query = {"source": "person", "type": "Narration"}
    csv = get("link-search", **query, download="csv").getvalue()
    enlarge()
    assert "a job computes this" in get("link-search", **query).text
    run_jobs()
    assert "8 links in 8 of 9 graphs" in get("link-search", **query).text
    Worker.objects.all().delete()  # so that the download is not left to a job
    assert get("link-search", **query, download="csv").getvalue() == csv
    draw(chloe, graphs_of(campaign, chloe)[-1], (0, 1, "Narration"))
    assert get("api-links", **query).json()["count"] == 9


def test_a_large_export_is_made_by_a_job_and_says_what_it_leaves_out(manager, trio, get, enlarge):
    small = get("api-export-graphs", to="disrpt")
    enlarge()
    page = get("export-graphs").text
    assert ("9 graphs" in page, "Not counted yet" in page, "to=disrpt" in page) == (True, True, True)
    run_jobs()
    assert "annotated-by-anna (3)" in get("export-graphs").text

    Worker.objects.create(name="alive")
    client = client_for(manager)
    waiting = get("export-graphs", to="disrpt").url
    assert "Your file is ready" not in client.get(waiting).text
    run_jobs()
    large = client.get(client.get(waiting).context["file_url"])
    content = large.getvalue()
    assert (content, int(large["Content-Length"])) == (small.getvalue(), len(content))
    assert all(large[name] == small[name] for name in ("Content-Disposition", "Blocktalk-Left-Out"))

    stored = graphs_of(trio[0])[0]
    Comment.objects.create(graph=stored, key="k", author=manager.user, target="u0", text="Hm.")
    assert "comments (1)" in get("api-export-graphs", to="disrpt")["Blocktalk-Left-Out"]


def test_a_stored_export_is_not_given_to_someone_who_may_now_see_less(manager, trio, get, enlarge):
    enlarge()
    assert get("api-export-graphs").status_code == 200
    Membership.objects.filter(pk=manager.pk).update(role="annotator")
    assert get("api-export-graphs").status_code == 400


def test_an_annotator_needs_no_job_for_their_own_graphs(trio, enlarge):
    anna = trio[1][0]
    enlarge()
    Worker.objects.create(name="alive")
    client, address = client_for(anna), url("export-graphs", anna.project)
    assert "Not counted yet" not in client.get(address).text
    assert client.get(address, {"to": "json"})["Content-Disposition"].endswith('.json"')
    assert not Job.objects.filter(task="result").exists()


def test_stored_tables_and_their_files_follow_the_graphs(trio, get, enlarge):
    campaign, (*_, chloe) = trio
    query = {"campaign": campaign.pk, "source": "person"}

    def answers():
        file = get("graph-tables", download="table-2.csv", **query)
        return get("api-graph-tables", **query).json(), file.getvalue(), file["Content-Disposition"]

    small = answers()
    enlarge()
    assert "a job computes this" in get("graph-tables", **query).text
    assert [job.state for job in run_jobs()] == ["done"]
    Worker.objects.all().delete()  # so that a download waits for its file
    assert answers() == small
    annotate(chloe, graphs_of(campaign, chloe)[-1], (0, 2, "Contrast"))
    assert "They have changed since" in get("graph-tables", **query).text
    tables, file, name = answers()
    assert (tables["unfinished"], b"Contrast" in file, name) == (small[0]["unfinished"] - 1, True, small[2])
    assert get("graph-tables", **query).context["result"].outdated is None
