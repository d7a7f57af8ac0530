"""The page that sets up and tries a chat judge."""

from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.predictors import MODELS
from annotator.rubrics.rubric import chosen
from annotator.site.forms import posted
from evaluation.judges import changes, tasks
from evaluation.judges.asking import settings_of
from evaluation.judges.cases import case_numbered
from evaluation.judges.forms import JudgeForm
from evaluation.judges.models import Judge
from evaluation.judges.prompts import PLACEHOLDERS, JudgeChat, Telling
from evaluation.judges.records import judges_in
from evaluation.judges.replies import read_reply
from evaluation.judges.views import opened_study, to_tab
from evaluation.studies.chats.views import trial_context, trial_job
from evaluation.studies.models import Study


def _reading(study: Study, number: int, reply: str) -> list[dict[str, Any]]:
    """How a trial's reply is read, for each candidate."""
    if not reply or (case := case_numbered(study, number)) is None:
        return []
    rubric = study.design.rubric
    fitted = read_reply(reply, rubric, case.words)
    telling = Telling(case, study.design, study.setting)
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
    return to_tab(study)


@page(Role.MANAGER, "GET", "POST")
def chat(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = opened_study(member, pk)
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
