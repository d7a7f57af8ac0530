"""Chat systems in a study."""

import json

import pytest
from msgspec.structs import replace

from annotator.errors import ConflictError, UserError
from annotator.jobs.models import Job
from annotator.jobs.queueing import cancel, retry
from evaluation.protocol.chat_prompts import DEFAULT_PROMPT
from evaluation.protocol.design import Design, Sampling, StudyFile
from evaluation.reports.files.prose import methods
from evaluation.reports.review import load_inputs
from evaluation.stats.study_report import build_report
from evaluation.studies.changes import changing
from evaluation.studies.chats import asking
from evaluation.studies.chats.exchanges import how_asked
from evaluation.studies.contents import create_study, resample
from evaluation.studies.models import Study
from evaluation.studies.opening import open_study
from evaluation.studies.records import study_file
from parser_worker.ml.chat.architect import ChatArchitect
from tests.factories import client_for, make_chat_games, run_jobs
from tests.parser_worker.ml.chat.chat_server import KEY, error, prompt_of, reasoning_model, reply, serving
from tests.study_factories import copy_study, judge_all, make_study


@pytest.fixture
def study(project):
    return make_study(project, count=3, games=1, outputs={}, opened=False)


def add_chat(manager, study, query="", **fields):
    form = {"name": "talker", "model": "stand-in", "temperature": 0.5, "max_tokens": 40, "prompt": DEFAULT_PROMPT}
    return client_for(manager).post(f"/p/main/studies/{study.pk}/setup/chat/{query}", form | fields)


def texts(study, system="talker"):
    return sorted(study.candidates.filter(system=system).values_list("text", flat=True))


def detail(manager, study):
    return client_for(manager).get(f"/api/v1/projects/main/studies/{study.pk}/").json()


def methods_of(manager, study):
    open_study(study=study)
    judge_all(study, manager)
    return methods(study_file(study), build_report(load_inputs(study)))


def test_each_candidate_records_how_it_was_made_through_opening_and_copying(server, manager, study):
    add_chat(manager, study, parameters='{"seed": 7}')
    assert [job.message for job in run_jobs()] == ["talker has 3 utterances. Tokens used: 300 in and 30 out."]
    open_study(study=study)
    download = client_for(manager).get(f"/p/main/studies/{copy_study(study=study).pk}/outputs.jsonl").text
    made = next(line for line in map(json.loads, download.splitlines()) if line["text"] == "reply 1")
    assert made["provenance"] == {
        "model": "stand-in",
        "endpoint": "",
        "served_by": "stand-in-0613",
        "temperature": 0.5,
        "max_tokens": 40,
        "parameters": {"temperature": 0.5, "max_tokens": 40, "seed": 7},
        "prompt": DEFAULT_PROMPT,
        "sent": prompt_of(server.asked[0]),
        "tokens": {"input": 100, "output": 10, "reasoning": 0},
    }
    assert KEY not in download
    assert server.url not in download


def test_one_study_compares_providers_and_its_methods_say_what_was_sent(server, manager, study, monkeypatch):
    with serving() as other:
        other.behave = reasoning_model
        monkeypatch.setenv("BLOCKTALK_CHAT_OTHER_URL", other.url)
        monkeypatch.setenv("BLOCKTALK_CHAT_OTHER_KEY", "another-key")
        add_chat(manager, study)
        add_chat(manager, study, name="thinker", endpoint="other")
        assert [job.state for job in run_jobs()] == ["done", "done"]
    assert {each["headers"]["Authorization"] for each in other.asked} == {"Bearer another-key"}
    assert texts(study, "thinker") == ["now a red one"] * 3
    assert detail(manager, study)["chats"][1]["tokens"] == {"input": 300, "output": 2730, "reasoning": 2700}
    said = methods_of(manager, study)
    assert "3 utterances from stand-in (served as stand-in-0613), with max_tokens 40, temperature 0.5." in said
    assert "endpoint “other”, with max_completion_tokens 25040, the model's default temperature." in said
    assert "2,730" in client_for(manager).get(f"/p/main/studies/{study.pk}/chat/").text


def test_what_0_1_0_recorded_is_reported_too(server, manager, study):
    add_chat(manager, study)
    run_jobs()
    study.refresh_from_db()
    study.candidates.update(provenance={"model": "old", "temperature": 0.5, "max_tokens": 9, "sent": "?"})
    assert list(map(str, how_asked(study))) == ["3 utterances from old, with max_tokens 9, temperature 0.5"]


@pytest.fixture
def skipped(server, manager, study):
    server.script = [error(400, "<b>Filtered</b>", "content_filter"), reply("kept"), reply("put a", "length")]
    add_chat(manager, study)
    [job] = run_jobs()
    assert (job.state, job.done) == ("done", 1)
    return job


def test_skipped_scenarios_are_listed_and_not_paid_for_again(server, manager, study, skipped):
    assert "It skipped 2 scenarios" in skipped.message
    assert "In the Systems step, ask again" in detail(manager, study)["problems"][1]
    [chat] = detail(manager, study)["chats"]
    assert sorted(each["reason"][:31] for each in chat["skipped"]) == [
        "it answered 400 (content_filter",
        "its reply was cut off at the li",
    ]
    assert chat["tokens"]["input"] == 200
    page = client_for(manager).post(f"/p/main/studies/{study.pk}/setup/systems/", {"add": "planner"}, follow=True)
    assert "&lt;b&gt;Filtered" in page.text
    assert [job.task for job in run_jobs()] == ["generate"]


@pytest.mark.parametrize("way", ["page", "api", "higher limit"])
def test_skipped_scenarios_alone_are_asked_again(server, manager, study, skipped, way):
    for _ in range(2):
        if way == "page":
            client_for(manager).post(f"/p/main/studies/{study.pk}/chat/", {"again": "talker"})
        elif way == "api":
            body = {"system": "talker", "action": "ask_again"}
            client_for(manager).post(f"/api/v1/projects/main/studies/{study.pk}/skipped/", body, "application/json")
        else:
            add_chat(manager, study, "?system=talker", max_tokens=80)
    assert len(run_jobs()) == 1
    assert texts(study) == ["kept", "reply 4", "reply 5"]
    assert detail(manager, study)["problems"] == []


def test_asking_again_just_as_the_job_ends_queues_another(server, manager, study, monkeypatch):
    def ask_again_and_sum_up(*given):
        client_for(manager).post(f"/p/main/studies/{study.pk}/chat/", {"again": "talker"})
        return asking.outcome_of(*given)

    server.script = [error(400, "Filtered")]
    monkeypatch.setattr("evaluation.studies.generator_jobs.outcome_of", ask_again_and_sum_up)
    add_chat(manager, study)
    run_jobs()
    assert texts(study) == ["reply 2", "reply 3", "reply 4"]


def test_skipped_scenarios_can_be_left_out_and_the_methods_say_so(server, manager, study, skipped):
    client_for(manager).post(f"/p/main/studies/{study.pk}/chat/", {"leave": "talker"})
    assert study.scenarios.count() == 1
    assert "We left out 2 further scenarios for which a chat model gave" in methods_of(manager, study)


@pytest.mark.parametrize(
    ("script", "message"),
    [([reply("kept"), error(429, "Pay", "insufficient_quota")], "no credit"), ([error(400, "Bad")] * 4, "400 (Bad)")],
)
def test_a_failed_job_says_why_and_resumes_where_it_stopped(server, manager, study, script, message):
    server.script = list(script)
    add_chat(manager, study)
    [job] = run_jobs()
    assert (job.state, message in job.message) == ("failed", True)
    assert job.done <= len(texts(study))
    lacking = 3 - len(texts(study))
    retry(job)
    assert [job.state for job in run_jobs()] == ["done"]
    assert (len(texts(study)), len(server.asked)) == (3, len(script) + lacking)


def test_a_cancelled_job_keeps_its_replies(server, manager, study, monkeypatch):
    save = asking._save
    monkeypatch.setattr("annotator.jobs.running.REPORT_SECONDS", 0)
    monkeypatch.setattr(asking, "_save", lambda *given: save(*given) or cancel(Job.objects.get()))
    add_chat(manager, study)
    assert [job.state for job in run_jobs()] == ["cancelled"]
    assert (texts(study), len(server.asked)) == (["reply 1"], 1)


@pytest.mark.parametrize(("change", "first"), [({}, 1), ({"max_tokens": 80}, 1), ({"prompt": "$world"}, 2)])
def test_a_running_job_follows_a_change_and_gets_no_twin(server, manager, study, monkeypatch, change, first):
    save = asking._save

    def change_and_save(*given):
        monkeypatch.setattr(asking, "_save", save)
        add_chat(manager, study, "?system=talker", **change)
        save(*given)

    monkeypatch.setattr(asking, "_save", change_and_save)
    add_chat(manager, study)
    assert [job.state for job in run_jobs() if job.task == "chat"] == ["done"]
    assert texts(study) == [f"reply {number}" for number in range(first, first + 3)]
    assert detail(manager, study)["chats"][0]["tokens"]["input"] == 100 * len(server.asked) == 100 * (first + 2)


def test_a_job_that_fails_takes_up_a_cure_that_came_meanwhile(server, manager, study, monkeypatch):
    def cure_and_fail(*_, **__):
        monkeypatch.setattr(ChatArchitect, "answer_all", answer_all)
        add_chat(manager, study, "?system=talker", model="spelt-right")
        raise UserError("No such model.")

    answer_all = ChatArchitect.answer_all
    monkeypatch.setattr(ChatArchitect, "answer_all", cure_and_fail)
    add_chat(manager, study)
    assert [job.state for job in run_jobs() if job.task == "chat"] == ["done"]
    assert [each["model"] for each in server.asked] == ["spelt-right"] * 3


def test_a_change_ends_a_long_pause(server, manager, study, monkeypatch):
    def change_when_paused(stage, *_):
        if stage == asking.PAUSED:
            add_chat(manager, study, "?system=talker", endpoint="other")

    server.script = [{"status": 429, "headers": {"Retry-After": "100"}}]
    add_chat(manager, study)
    with serving() as other:
        monkeypatch.setenv("BLOCKTALK_CHAT_OTHER_URL", other.url)
        asking.ask_for_study(study=study, name="talker", progress=change_when_paused)
    assert (len(server.asked), len(other.asked), len(texts(study))) == (1, 3, 3)


def test_a_running_job_pays_no_more_for_scenarios_that_have_gone(server, manager, study, monkeypatch):
    def save_and_resample(*given):
        monkeypatch.setattr(asking, "_save", save)
        save(*given)
        with changing(Study.objects.get(pk=study.pk)) as change:
            resample(change, replace(study.design.sampling, count=1), study.seed, None)

    save = asking._save
    monkeypatch.setattr(asking, "_save", save_and_resample)
    add_chat(manager, study)
    run_jobs()
    assert detail(manager, study)["problems"] == []
    assert len(server.asked) <= 2


def test_another_edit_does_not_restart_a_cancelled_job(server, manager, study):
    add_chat(manager, study)
    cancel(Job.objects.get())
    add_chat(manager, study, name="second")
    assert [job.arguments["system"] for job in run_jobs()] == ["second"]
    add_chat(manager, study, "?system=talker")
    assert [job.arguments["system"] for job in run_jobs()] == ["talker"]


def test_a_failed_job_is_not_tried_again_beside_another(server, manager, study):
    server.script = [{"status": 401}]
    add_chat(manager, study)
    [failed] = run_jobs()
    add_chat(manager, study, "?system=talker")
    with pytest.raises(ConflictError, match="already asking talker"):
        retry(failed)
    assert len(run_jobs()) == 1


def test_a_trial_shows_one_scenario_and_changes_nothing_but_the_tokens(server, manager, study):
    server.behave = reasoning_model
    address = add_chat(manager, study, scenario=2, prompt="Now: $difference", **{"try": ""}).url
    assert "jobs-data" in client_for(manager).get(address).text
    run_jobs()
    page = client_for(manager).get(address)
    assert page.context["answer"].provenance["sent"] == prompt_of(server.asked[-1])
    for shown in ("now a red one", "100 in and 910 out, of which 900", "About 300 in", "Now: $difference", "Now: To"):
        assert shown in page.text
    found = detail(manager, study)
    assert (found["systems"], found["chats"][0]["tokens"]["output"], texts(study)) == (["human"], 910, [])


def test_editing_the_prompt_asks_again_and_saving_it_unchanged_does_not(server, manager, study):
    for prompt, asked in (("Say: $world", 3), ("Say: $world", 3), ("Say $$5: $target", 6)):
        assert add_chat(manager, study, "?system=talker", prompt=prompt).status_code == 302
        run_jobs()
        assert len(server.asked) == asked
    assert texts(study) == ["reply 4", "reply 5", "reply 6"]
    assert detail(manager, study)["chats"][0]["tokens"]["input"] == 600


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"prompt": "$wrld"}, "placeholder $wrld"),
        ({"prompt": "5 $"}, "Write $$"),
        ({"name": "Human"}, "already has"),
        ({"endpoint": "nobodys"}, "not one of the available choices"),
        ({"parameters": "seed: 1"}, "not a JSON object"),
        ({"parameters": '{"stream": true}'}, "one whole reply"),
        ({"parameters": '{"api_base": "x"}'}, "for the operator to set"),
        ({"try": "", "scenario": 4}, "no scenario 4"),
    ],
)
def test_bad_settings_are_named(server, manager, study, fields, message):
    assert message in add_chat(manager, study, **fields).text
    assert run_jobs() == []


def test_with_no_endpoint_it_says_what_to_set(manager, study):
    assert "BLOCKTALK_CHAT_URL" in add_chat(manager, study).text
    assert run_jobs() == []


def test_the_page_shows_and_sends_the_prompt_of_the_studys_corpus(server, manager):
    make_chat_games(manager.project, 1)
    file = StudyFile(name="Visites", design=Design(Sampling("all", 2)))
    study = create_study(project=manager.project, file=file)
    shown = client_for(manager).get(f"/p/main/studies/{study.pk}/setup/chat/").context["form"].initial["prompt"]
    assert shown.startswith("You are the $architect in a conversation")
    add_chat(manager, study, prompt=shown)
    run_jobs()
    assert [made.provenance["prompt"] for made in study.candidates.filter(system="talker")] == [shown, shown]
    assert all(prompt_of(each).startswith("You are the Guide") for each in server.asked)
