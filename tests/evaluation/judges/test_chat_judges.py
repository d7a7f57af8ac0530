"""A chat model as a study's judge, against a stand-in on loopback."""

import json
import re

import pytest

from annotator.accounts.models import AuditEntry
from annotator.assignments.models import Assignment
from annotator.jobs.models import Job
from annotator.jobs.queueing import cancel, retry
from annotator.rubrics.rubric import Criterion, Rubric
from annotator.world.game import Message
from evaluation.judges import asking
from evaluation.judges.models import Judge, Verdict
from evaluation.judges.prompts import JUDGE_PROMPT
from evaluation.judges.records import judges_of, judges_stamp
from evaluation.protocol.stock import PREFERENCE
from evaluation.studies.chats.exchanges import chat_use
from evaluation.studies.records import load_record
from tests.factories import client_for, make_chat_games, run_jobs
from tests.parser_worker.ml.chat.chat_server import KEY, prompt_of, reply
from tests.study_factories import GOOD, GOOD_ACT, make_builder_study, make_study, make_study_of

FORM = {"name": "critic", "model": "stand-in", "prompt": JUDGE_PROMPT, "max_tokens": 500}


def candidates_in(request):
    listed = prompt_of(request).partition("The candidates:\n")[2]
    return re.findall(r"^\d+\. (.*)", listed, re.MULTILINE)


def answering(answer):
    return lambda request: reply(json.dumps(dict(enumerate(map(answer, candidates_in(request)), 1))))


def dislikes_zebra(text):
    return GOOD | {"correctness": "None" if "put down block" in text else "Full"}


def tab(study):
    return f"/p/main/studies/{study.pk}/judges/"


def api(study):
    return f"/api/v1/projects/main/studies/{study.pk}/judges/"


def add(manager, study, query="", **fields):
    return client_for(manager).post(f"{tab(study)}chat/{query}", FORM | fields)


def rows(manager, study):
    return client_for(manager).get(api(study)).json()["results"]


def test_it_judges_every_item_blind_and_takes_nobodys_place(server, manager):
    study = make_study(manager.project, count=12, controls=50, for_people=4, instructions="Mind the $colours.")
    server.behave = answering(dislikes_zebra)
    stamp = judges_stamp(study)
    add(manager, study)
    add(manager, study)
    assert [job.message for job in run_jobs()] == [
        "critic has answered 24 of 24 items. Tokens used: 1,200 in and 120 out."
    ]
    record = load_record(study)
    [judge] = judges_of(study)
    assert any(item.is_control for item in record.items)
    assert judge.answers == {item.id: dislikes_zebra(item.text) for item in record.items if not item.is_control}
    assert (judge.source, judge.unfit, judge.provenance["model"]) == ("chat", {}, "stand-in")
    sent = {"served_by": "stand-in-0613", "parameters": {"temperature": 0.0, "max_tokens": 500}, "scenarios": 12}
    assert judge.provenance["sent"] == [sent]
    assert judges_stamp(study) != stamp
    assert (record.evaluators, record.judgments, Assignment.objects.count(), chat_use(study)) == ([], [], 0, [])

    assert {"put down block" in candidates_in(request)[0] for request in server.asked} == {True, False}
    guidance = [option.guidance for each in study.design.rubric.criteria for option in each.options]
    for request, scenario in zip(server.asked, study.scenarios.order_by("item__position"), strict=True):
        prompt = prompt_of(request)
        assert all(text in prompt for text in [*guidance, "Mind the $colours.", "The target"])
        assert "zebra" not in prompt
        assert "human" not in prompt
        shown = [event.text for event in scenario.scene(study.design).events if isinstance(event, Message)]
        assert re.findall("^(?:Architect|Builder): (.*)", prompt, re.MULTILINE) == shown

    one = next(iter(judge.answers))
    assert judges_of(study, [one])[0].answers == {one: judge.answers[one]}
    download = client_for(manager).get(f"{tab(study)}{Judge.objects.get().pk}/replies.jsonl").getvalue().decode()
    assert [json.loads(line)["prompt"] for line in download.splitlines()] == list(map(prompt_of, server.asked))
    assert KEY not in download
    assert AuditEntry.objects.filter(action="Set up the chat judge “critic” in the study “Pilot”").exists()


@pytest.mark.parametrize("show_target", [False, True])
def test_a_builders_judge_sees_the_target_only_if_people_do(server, manager, show_target):
    study = make_builder_study(manager.project, count=2, games=2, show_target=show_target)
    server.behave = answering(lambda text: GOOD_ACT)
    add(manager, study)
    run_jobs()
    for request in server.asked:
        assert ("What remains" in prompt_of(request), "The target, " in prompt_of(request)) == (show_target,) * 2
        assert all(text.startswith("The Builder ") for text in candidates_in(request))
    assert len(judges_of(study)[0].answers) == 4


def test_it_is_given_the_pair_that_people_get_and_chat_has_no_world(server, manager):
    pairs = Rubric((Criterion("better", "Which is better?", "ranking", ties=True),))
    outputs = {name: lambda turn, name=name: f"say {len(name)}" for name in ("a", "bb")}
    study = make_study(manager.project, count=3, outputs=outputs, shown=2, rubric=pairs)
    server.behave = answering(lambda text: {"better": 2})
    add(manager, study)
    run_jobs()
    assert [len(candidates_in(request)) for request in server.asked] == [2] * 3
    assert judges_of(study)[0].answers == {item.id: {"better": 1} for item in load_record(study).items}

    [game, *_] = make_chat_games(manager.project)
    add(manager, make_study_of(manager.project, game.corpus.name, count=1))
    run_jobs()
    assert "The world" not in prompt_of(server.asked[-1])
    assert f"for the {game.corpus.roles.architect}'s next turn" in prompt_of(server.asked[-1])


def test_misfits_are_counted_and_only_what_has_no_answer_is_asked_again(server, manager):
    study = make_study(manager.project, count=4)
    client = client_for(manager)
    odd = json.dumps({"1": GOOD | {"correctness": "Mostly <b>"}, "2": GOOD})
    server.script = [reply(odd), reply("Both seem fine."), reply("{", "length")]
    server.behave = answering(dislikes_zebra)
    made = client.post(
        api(study), {"name": "critic", "chat": {"model": "m", "reasoning_tokens": 0}}, "application/json"
    )
    run_jobs()
    [row] = rows(manager, study)
    assert (made.status_code, row["answered"], row["unfit"], row["unanswered"]) == (201, 4, 5, 2)
    assert judges_of(study)[0].unfit == {"acts": 2, "correctness": 3}
    page = client.get(f"{tab(study)}{row['id']}/").text
    assert all(text in page for text in ("Mostly &lt;b&gt;", "Both seem fine.", "cut off at the limit"))

    client.post(f"{api(study)}{row['id']}/", {"action": "ask_again"}, "application/json")
    run_jobs()
    [row] = rows(manager, study)
    assert (len(server.asked), row["answered"], row["unfit"], row["tokens"]["input"]) == (6, 8, 1, 600)


def test_a_model_that_never_fits_is_stopped_early(server, manager, monkeypatch):
    monkeypatch.setattr(asking, "HOPELESS", 2)
    study = make_study(manager.project, count=6)
    add(manager, study)
    [job] = run_jobs()
    assert (job.state, len(server.asked)) == ("failed", 2)
    assert job.message.startswith("2 replies in a row had no answer that fits")
    assert "Go on with 4 scenarios" in client_for(manager).get(tab(study)).text


def test_a_cancelled_job_keeps_its_answers_and_goes_on_without_paying_twice(server, manager, monkeypatch):
    study = make_study(manager.project, count=5)
    server.behave = answering(dislikes_zebra)
    read = asking.read_reply

    def read_and_cancel(*arguments):
        if len(server.asked) == 2:
            cancel(Job.objects.get())
        return read(*arguments)

    monkeypatch.setattr(asking, "read_reply", read_and_cancel)
    monkeypatch.setattr("annotator.jobs.running.REPORT_SECONDS", 0)
    add(manager, study)
    [job] = run_jobs()
    assert (job.state, Verdict.objects.count()) == ("cancelled", 2)
    retry(job)
    run_jobs()
    assert len({prompt_of(request) for request in server.asked}) == len(server.asked) == Verdict.objects.count() == 5


def test_it_goes_on_after_the_study_has_grown(server, manager):
    study = make_study(manager.project, count=2)
    client = client_for(manager)
    server.behave = answering(dislikes_zebra)
    add(manager, study)
    run_jobs()
    [before] = judges_of(study)
    growth = f"/api/v1/projects/main/studies/{study.pk}/growth/"
    plan = {"beside": "human", "system": {"name": "planner", "source": "generator"}}
    client.post(f"{growth}addition/", plan, "application/json")
    run_jobs()
    assert rows(manager, study)[0]["unasked"] == 0
    assert client.post(f"{growth}waves/").status_code == 201
    [row] = rows(manager, study)
    assert "Go on with 2 scenarios" in client.get(f"{tab(study)}{row['id']}/").text
    client.post(f"{tab(study)}{row['id']}/", {"go": "", "name": "critic"})
    run_jobs()
    study.refresh_from_db()
    [after] = judges_of(study)
    assert after.answers.keys() == {item.id for item in load_record(study).items}
    assert (len(server.asked), len(before.answers), len(after.answers)) == (4, 4, 8)


def test_a_trial_stores_no_answer_and_edits_keep_or_discard_them(server, manager):
    study = make_study(manager.project, count=2)
    client = client_for(manager)
    server.behave = answering(dislikes_zebra)
    tried = add(manager, study, scenario=2, **{"try": ""})
    run_jobs()
    page = client.get(tried.url).text
    assert "About 200 in and 20 out" in page
    assert "Correctness:</span> <strong>None" in page
    assert judges_of(study) == []

    add(manager, study)
    run_jobs()
    assert prompt_of(server.asked[0]) == prompt_of(server.asked[2])
    assert "already has a judge" in add(manager, study, model="other").text
    assert "needs $candidates" in add(manager, study, name="x", prompt="$scene").text
    add(manager, study, "?judge=critic", max_tokens=900)
    assert (run_jobs(), len(judges_of(study)[0].answers)) == ([], 4)
    add(manager, study, "?judge=critic", prompt=f"Be strict. {JUDGE_PROMPT}")
    assert judges_of(study)[0].answers == {}

    assert client.delete(f"{api(study)}{Judge.objects.get().pk}/").status_code == 204
    assert [job.state for job in run_jobs()] == ["cancelled"]
    assert (len(server.asked), Judge._base_manager.count(), Verdict.objects.count()) == (3, 0, 0)
    assert "critic, 300 in and 30 out" in client.get(tab(study)).text


def test_a_draft_and_an_unknown_endpoint_are_refused(server, manager):
    draft = make_study(manager.project, count=1, opened=False)
    for chat, words in (
        ({"model": "m"}, "Open the study first"),
        ({"model": "m", "endpoint": "x"}, "no such endpoint"),
    ):
        refusal = client_for(manager).post(api(draft), {"name": "critic", "chat": chat}, "application/json")
        assert words in refusal.json()["error"]["message"]
    assert not Judge.objects.exists()


def test_without_instructions_of_its_own_a_study_tells_the_judge_what_it_tells_people(server, manager):
    study = make_study(manager.project, count=1, rubric=Rubric((PREFERENCE,)), shown=2)
    server.behave = answering(lambda text: {"preference": 1})
    add(manager, study)
    run_jobs()
    told = "how to build it. Compare the candidates, each as the Architect's next message."
    assert told in prompt_of(server.asked[-1])
