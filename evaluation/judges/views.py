"""A study's Judges tab, and the pages behind it."""

from typing import Any

import msgspec
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.jobs.result_pages import download_when_ready, for_page
from annotator.jobs.views import job_list
from annotator.notes import note
from annotator.predictors import MODELS
from annotator.rubrics.rubric import chosen
from annotator.site.downloads import download_pieces
from annotator.site.forms import posted
from annotator.world.turns import turn_in_words
from evaluation.judges import changes, tasks, waiting
from evaluation.judges.answer_files import column_of, score_column
from evaluation.judges.asking import settings_of
from evaluation.judges.cases import case_numbered, require_opened
from evaluation.judges.downloads import replies_of, template_of
from evaluation.judges.forms import AnswersForm, EvaluatorForm, JudgeForm, upload_of
from evaluation.judges.models import Judge
from evaluation.judges.prompts import PLACEHOLDERS, JudgeChat, Telling
from evaluation.judges.records import judges_in
from evaluation.judges.replies import read_reply
from evaluation.judges.standing import judge_row, judge_rows, tokens_by_judge
from evaluation.studies.chats.views import trial_context, trial_job
from evaluation.studies.models import Study
from evaluation.studies.selectors import find_study

LISTED = 100  # scenarios with a problem, on a judge's page

_PROBLEMS = {
    "conflicting": ("Rows that contradict each other", "Keep one of each, and upload it again."),
    "unmatched": ("Rows that name no item of the study", "They are left out."),
    "unfit": ("Answers that do not fit", "They are counted, and enter no figure."),
    "averaged": (
        "Items whose systems have different scores",
        "They were shown as one text, which gets the mean.",
    ),
}


def _to_tab(study: Study) -> HttpResponse:
    return redirect(url("study-judges", study.project, study.pk))


def _opened(member: Membership, pk: int) -> Study:
    study = find_study(member.project, pk)
    require_opened(study)
    return study


@page(Role.MANAGER, "GET", "POST")
def judges(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = _opened(member, pk)
    files = AnswersForm(request.POST, request.FILES) if "upload" in request.POST else AnswersForm()
    people = EvaluatorForm(request.POST if "adopt" in request.POST else None, study)
    if files.is_valid():
        upload = upload_of(files.cleaned_data["file"], files.cleaned_data["name"])
        key = waiting.put_aside(study, upload)
        return redirect(f"{url('study-judge-upload', member.project, pk)}?file={key}")
    if people.is_valid():
        number = people.cleaned_data["evaluator"]
        made = changes.adopt_evaluator(study=study, number=number, name=people.cleaned_data["name"])
        said = f"The answers of E{number} are now those of {made}, and their places are free."
        messages.success(request, said)
        return _to_tab(study)
    rows = judge_rows(study)
    present = {row.name for row in rows if row.chat}
    jobs = tasks.jobs_of(study)
    context = {
        "study": study,
        "rows": rows,
        "spent": {
            name: used
            for name, used in tokens_by_judge(study).items()
            if used and name not in present
        },
        "jobs": job_list(jobs),
        "busy": {job.arguments.get("judge") for job in jobs if job.is_active},
        "files": files,
        "people": people,
        "columns": list(map(column_of, study.design.rubric.criteria)),
        "score": score_column(study.design.rubric),
    }
    return render(request, "judges/judges.html", context)


@page(Role.MANAGER, "GET", "POST")
def judge(request: HttpRequest, member: Membership, pk: int, judge: int) -> HttpResponse:
    study = find_study(member.project, pk)
    found = get_object_or_404(judges_in(study), pk=judge)
    if "remove" in request.POST:
        changes.remove_judge(judge=found)
        freed = found.participant
        back = f" {freed} stays excluded until you let them back in." if freed else ""
        messages.success(request, f"{found} has been removed.{back}")
    elif request.method == "POST":
        tasks.queue_judge(found, member.user, again="again" in request.POST)
    if request.method == "POST":
        return _to_tab(study)
    troubled = found.verdicts.exclude(misfits=0, reason="").order_by("scenario__item__position")
    listed = troubled.select_related("scenario__item__game").defer("prompt")[:LISTED]
    role = study.design.role
    context = {
        "study": study,
        "row": judge_row(study, found.pk),
        "troubled": [(each, turn_in_words(role, each.scenario.utterance)) for each in listed],
        "count": troubled.count(),
    }
    return render(request, "judges/judge.html", context)


def _reading(study: Study, number: int, reply: str) -> list[dict[str, Any]]:
    """How a trial's reply is read, for each candidate."""
    if not reply or (case := case_numbered(study, number)) is None:
        return []
    rubric = study.design.rubric
    fitted = read_reply(reply, rubric, case.words)
    telling = Telling(case, study.design)
    return [
        {
            "candidate": telling.candidate(text),
            "answers": [
                (each.label, ", ".join(chosen(answers[each.name])) or "nothing marked")
                for each in rubric.criteria
                if each.name in answers
            ],
            "misfits": [each.cause for each in fitted.misfits if each.place == place],
        }
        for place, (text, answers) in enumerate(zip(case.texts, fitted.answers, strict=True))
    ]


def _submit(
    request: HttpRequest, member: Membership, study: Study, form: JudgeForm, editing: Judge | None
) -> HttpResponse:
    name = form.cleaned_data["name"]
    if "try" in request.POST:
        job = tasks.queue_trial(
            study, name, form.chat(), form.cleaned_data["scenario"] or 1, member.user
        )
        query = request.GET.copy()
        query["trial"] = job.arguments["key"]
        return redirect(f"{request.path}?{query.urlencode()}")
    edited = editing.pk if editing else None
    saved = changes.save_chat_judge(study=study, name=name, chat=form.chat(), editing=edited)
    tasks.queue_judge(saved, member.user)
    return _to_tab(study)


@page(Role.MANAGER, "GET", "POST")
def chat(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = _opened(member, pk)
    size = study.scenarios.count()
    named = judges_in(study).filter(source=Judge.Source.CHAT, name=request.GET.get("judge", ""))
    editing = named.first()
    given = settings_of(editing) if editing else JudgeChat("")
    form = JudgeForm(posted(request), editing.name if editing else "chat-judge", given)
    context = {}
    if job := trial_job(request, study, tasks.run_trial):
        tried = job.arguments
        settings = msgspec.convert(tried["chat"], JudgeChat)
        form = JudgeForm(posted(request), tried["name"], settings, tried["number"])
        context = trial_context(study, job, size)
        if answer := context.get("answer"):
            context["reading"] = _reading(study, tried["number"], answer.text)
    if form.is_valid():
        try:
            return _submit(request, member, study, form, editing)
        except UserError as error:
            form.add_error(None, str(error))
    context |= {
        "study": study,
        "size": size,
        "form": form,
        "entry": MODELS.entries["chat"],
        "placeholders": PLACEHOLDERS,
        "editing": editing,
    }
    return render(request, "judges/chat.html", context)


@page(Role.MANAGER, "GET", "POST")
def upload(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = _opened(member, pk)
    key = request.GET.get("file", "")
    try:
        if "discard" in request.POST:
            waiting.discard(pk, key)
        elif request.method != "POST":
            result = for_page(member, waiting.check_of(study, key))
            return _show_check(request, study, result)
        elif outcome := tasks.use_waiting(study, key, member.user):
            messages.success(request, outcome)
    except UserError as error:
        messages.error(request, str(error))
    return _to_tab(study)


def _show_check(request: HttpRequest, study: Study, result: Any) -> HttpResponse:
    context = {"study": study, "result": result}
    if check := result.value:
        for text in check.notes:
            note(text)
        labels = {each.name: each.label for each in study.design.rubric.criteria}
        context["check"] = check
        context["criteria"] = [(labels[name], n) for name, n in check.by_criterion.items()]
        context["problems"] = [(*words, getattr(check, name)) for name, words in _PROBLEMS.items()]
    return render(request, "judges/upload.html", context)


@page(Role.MANAGER)
def template(request: HttpRequest, member: Membership, pk: int, extension: str) -> HttpResponseBase:
    study = find_study(member.project, pk)
    wanted = template_of(study, extension)
    return download_when_ready(request, member, wanted, f"{study} items", extension)


@page(Role.MANAGER)
def replies(request: HttpRequest, member: Membership, pk: int, judge: int) -> HttpResponseBase:
    study = find_study(member.project, pk)
    found = get_object_or_404(judges_in(study), pk=judge)
    return download_pieces(replies_of(found), f"{study} {found}", "jsonl")
