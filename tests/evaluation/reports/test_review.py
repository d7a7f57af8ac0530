"""Reviewers' decisions and managers' recoding."""

import re

import pytest

from annotator.accounts.access import url
from annotator.corpus.models import Demo
from annotator.jobs.models import Result
from annotator.progress import silent
from evaluation.reports.models import AnalysisRevision, Decision
from evaluation.reports.reporting import report_of
from evaluation.reports.stamps import stamp
from evaluation.studies.models import Judgment, Shown, Study
from evaluation.studies.participants import exclude, reinstate
from tests.factories import client_for, make_member
from tests.report_factories import values
from tests.study_factories import judge, judge_all, make_study, take


def item_of(study, system):
    return Shown.objects.filter(scenario__study=study, candidates__system=system).first().pk


def table_4(study):
    return values(report_of(study).value(), "majority-correctness", "zebra-net")


def decider(study):
    client = client_for(make_member(study.project, "reviewer"))
    usual = {
        "key": "a",
        "revision": 0,
        "item": item_of(study, "zebra-net"),
        "criterion": "correctness",
        "labels": ["N/A"],
    }
    address = url("api-study-decisions", study.project, study.pk)
    return lambda **fields: client.post(address, usual | fields, content_type="application/json")


def test_a_decision_is_appended_retried_safely_and_can_be_withdrawn(judged):
    decide, before = decider(judged), stamp(judged)
    assert decide().json() == decide().json()
    assert (table_4(judged)["N/A"], table_4(judged)["No majority"]) == (25, 75)
    assert stamp(judged) != before
    stale = decide(key="b", labels=["Full"])
    assert (stale.status_code, stale.json()["error"]["revision"]) == (409, 1)
    assert decide(key="c", revision=1, labels=[]).status_code == 200
    assert table_4(judged)["No majority"] == 100
    assert list(Decision.objects.order_by("revision").values_list("labels", flat=True)) == [["N/A"], []]


def test_a_bad_decision_is_refused_with_the_cause(judged, project):
    decide, foreign = decider(judged), make_study(project, count=1, games=1)
    for fields, status, cause in (
        ({"labels": ["Great"]}, 400, "no option “Great”"),
        ({"labels": ["Full", "None"]}, 400, "takes one label"),
        ({"criterion": "tone"}, 400, "no criterion 'tone'"),
        ({"item": item_of(foreign, "human")}, 400, "no item"),
        ({"item": 10**30}, 400, "item"),
        ({"item": item_of(judged, "human")}, 409, "it has a majority"),
    ):
        response = decide(**fields)
        assert (response.status_code, cause in response.json()["error"]["message"]) == (status, True), response.json()
    assert not Decision.objects.exists()


def test_a_decision_on_a_tied_act_cannot_overrule_the_others(project):
    study = make_study(project, count=1, games=1, evaluators=2)
    for acts in (["Instruct B"], ["Instruct B", "Other"]):
        judge_all(study, make_member(project, "evaluator"), lambda _, acts=acts: {"acts": acts, "correctness": "Full"})
    decide = decider(study)
    for labels in (["Other"], ["Instruct B", "Describe Target"]):
        assert "cannot overrule" in decide(criterion="acts", labels=labels).json()["error"]["message"]
    assert decide(criterion="acts", labels=["Instruct B"]).status_code == 200
    found = values(report_of(study).value(), "majority-acts", "zebra-net")
    assert (found["Instruct B"], found["Other"], found["No majority"]) == (100, 0, 0)


def test_the_item_page_settles_and_still_leads_to_the_next_open_item(judged, manager):
    client, listing = client_for(manager), url("study-items", judged.project, judged.pk)
    first, second, *_ = (row["item"].id for row in client.get(listing, {"state": "open"}).context["rows"])
    address = f"{listing}{first}/?state=open"
    fields = {"key": "k", "revision": 0, "criterion": "correctness"}
    assert "Choose a label first." in client.post(address, fields, follow=True, HTTP_REFERER=address).text
    page = client.post(address, fields | {"labels": "Partial"}, follow=True)
    assert f"settled by {manager.user}" in page.text
    assert page.context["next"] == f"{listing}{second}/?state=open"
    assert [row["item"].id for row in client.get(listing, {"state": "decided"}).context["rows"]] == [first]
    assert client.get(f"{listing}{10**9}/").status_code == 404


@pytest.mark.parametrize(
    "query",
    ["system=nobody", "label=Full", "criterion=acts&option=x", "answers=many", "stage=%00", "position=-" + "9" * 30],
)
def test_a_bad_filter_is_explained(judged, manager, query):
    client, listing = client_for(manager), url("study-items", judged.project, judged.pk)
    assert 'role="alert"' in client.get(f"{listing}?{query}").text
    assert client.get(f"{listing}{item_of(judged, 'human')}/?{query}").status_code == 200


def test_recoding_on_the_page_changes_the_report_and_no_stored_answer(judged, manager):
    client, address = client_for(manager), url("study-recoding", judged.project, judged.pk)
    stored = list(Judgment.objects.order_by("pk").values())

    def post(key, revision, **fields):
        return client.post(address, {"key": key, "revision": revision} | fields, follow=True, HTTP_REFERER=address).text

    for _ in range(2):
        assert post("a", 0, source="correctness:Partial", becomes="None").count("counts as “None”") == 1
    assert table_4(judged)["None"] == 100
    assert "Someone has changed the recoding" in post("b", 0, remove="0")
    assert "no option “Partial”" in post("c", 1, source="correctness:Partial", becomes="Full")
    assert "NUL" in post("c", 1, source="correctness:None", becomes="a\0b")
    post("d", 1, remove="0")
    post("e", 2, outcome=["correctness:Partial"])
    assert table_4(judged)["No majority"] == 100
    assert "Correctness: differences in % Partial" in [table.title for table in report_of(judged).value().tables]
    assert list(Judgment.objects.order_by("pk").values()) == stored


def test_recoding_by_api(judged, manager, project):
    client, rule = client_for(manager), {"criterion": "acts", "option": "Other", "becomes": "Chat"}
    write = {"key": "a", "revision": 0, "analysis": {"rules": [rule]}}
    address = url("api-study-analysis", project, judged.pk)
    assert client.put(address, write, content_type="application/json").status_code == 200
    stored = {"rules": [rule], "outcomes": {}, "epsilon": 0.1, "paper": []}
    assert client.get(address).json() == {"revision": 1, "analysis": stored}
    draft = url("api-study-analysis", project, make_study(project, count=1, games=1, opened=False).pk)
    assert client.put(draft, write, content_type="application/json").status_code == 409


def test_a_demo_says_so_and_takes_its_review_with_it_when_removed(
    judged, project, manager, django_capture_on_commit_callbacks
):
    Study.objects.filter(pk=judged.pk).update(demo=Demo.objects.create(project=project))
    decider(judged)()
    judged.analyses.create(revision=1, key="k", author=manager.user, data={})
    report_of(judged).store(silent)
    client = client_for(manager)
    assert "Demo data" in client.get(url("study-report", project, judged.pk)).text
    assert "demo-" in client.get(url("study-export", project, judged.pk, "study.json"))["Content-Disposition"]
    assert [model.objects.count() for model in (Decision, AnalysisRevision, Result)] == [1, 1, 1]
    with django_capture_on_commit_callbacks(execute=True):
        client.post(url("remove-demo", project))
    assert [model.objects.count() for model in (Decision, AnalysisRevision, Result)] == [0, 0, 0]


def test_one_form_saves_each_criterion_that_changed_and_no_other(project, manager):
    study = make_study(project, count=1, games=1, evaluators=2)
    for acts, label in ((["Instruct B"], "Full"), (["Instruct B", "Other"], "None")):
        answer = {"acts": acts, "correctness": label}
        judge_all(study, make_member(project, "evaluator"), lambda _, answer=answer: answer)
    client = client_for(manager)
    address = url("study-item", project, study.pk, item_of(study, "zebra-net"))

    def save(key, revisions, **fields):
        form = {"key": key, "criterion": ["acts", "correctness"], "revision": revisions, "won": "Instruct B"}
        before = Decision.objects.count()
        page = client.post(address, form | fields, follow=True)
        return page.text, list(Decision.objects.order_by("pk").values_list("criterion", "labels")[before:])

    assert save("a", [0, 0], labels1="Full")[1] == [("correctness", ["Full"])]
    said, stored = save("a", [0, 0], labels1="None")
    assert ("Correctness has not been saved" in said, stored) == (True, [])
    said, stored = save("b", [0, 0], labels="", labels1="None")  # from a tab that is out of date
    assert "Correctness has not been saved. Someone has changed" in said
    assert stored == [("acts", ["Instruct B"])]
    shown = {"shown": "", "shown1": "Full"}
    assert save("c", [1, 1], labels="Other", labels1="Full", **shown)[1] == [("acts", ["Instruct B", "Other"])]
    both = save("d", [2, 1], labels="Other", shown="Other", labels1="None", shown1="Full", withdraw="acts")
    assert both[1] == [("acts", []), ("correctness", ["None"])]


def test_judgments_that_stay_set_aside_are_stated_everywhere(project, manager):
    study = make_study(project, count=3, evaluators=1)
    judge_all(study, make_member(project, "evaluator"))
    first, other = study.participants.get(), make_member(project, "evaluator")
    exclude(participant=first, reason="Too fast")
    for _ in range(2):
        judge(take(study, other), other)
    assert report_of(study).value().facts.replaced == []
    reinstate(participant=first)

    client = client_for(manager)
    files = ("statistics.json", "methods.txt", "datasheet.md", "tables.tex")
    addresses = [url("study-export", project, study.pk, file) for file in files]
    for address in (url("study-report", project, study.pk), url("study", project, study.pk), *addresses):
        assert re.search("[Ss]et aside:? 2 judgments by", client.get(address).text), address
    facts = client.get(addresses[0]).json()["facts"]
    assert (facts["judgments"], facts["replaced"]) == (3, [{"evaluator": "E1", "judgments": 2}])
