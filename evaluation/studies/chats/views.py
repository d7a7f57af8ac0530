"""The page that sets up and tries a chat system, and the one that says what came of it."""

from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.jobs.catalogue import Task
from annotator.jobs.models import Job
from annotator.jobs.views import job_list
from annotator.predictors import MODELS
from annotator.site.forms import posted
from evaluation.protocol.chat import Chat, Usage
from evaluation.protocol.chat_prompts import builder_placeholders, placeholders, usual_prompt
from evaluation.studies.chats import changes
from evaluation.studies.chats.asking import trial_answer
from evaluation.studies.chats.exchanges import chat_use, count_left_out, how_asked
from evaluation.studies.chats.forms import ChatForm
from evaluation.studies.generating import output_word
from evaluation.studies.generator_jobs import queue_trial, run_trial
from evaluation.studies.models import Study
from evaluation.studies.order_views import go, place
from evaluation.studies.ordering import require_idle
from evaluation.studies.orders import DropSkipped
from evaluation.studies.selectors import find_study
from evaluation.studies.setup_views import step
from evaluation.studies.tallies import Tallies


def trial_job(request: HttpRequest, study: Study, task: Task) -> Job | None:
    if not (key := request.GET.get("trial")):
        return None
    trials = study.project.jobs.filter(task=task.name, arguments__study=study.pk)
    return trials.filter(arguments__key=key).first()


def trial_context(study: Study, job: Job, size: int) -> dict[str, Any]:
    """For the template studies/chat_trial.html."""
    answer = trial_answer(study, job.arguments["key"])
    if answer is None:
        return {"jobs": job_list([job])}
    used = answer.usage
    sent = msgspec.json.format(msgspec.json.encode(answer.provenance["parameters"]), indent=0)
    return {
        "answer": answer,
        "number": job.arguments["number"],
        "sent": sent.decode(),
        "estimate": Usage(used.input * size, used.output * size, used.reasoning * size),
    }


def _submit(request: HttpRequest, member: Membership, study: Study, form: ChatForm) -> HttpResponse:
    system = form.system()
    if "try" not in request.POST:
        editing = request.GET.get("system", "")
        changes.save_chat_system(study=study, system=system, editing=editing, by=member.user)
        return go("study-systems", study)
    query = request.GET.copy()
    query["trial"] = queue_trial(study, system, form.cleaned_data["scenario"] or 1, member.user)
    return redirect(f"{request.path}?{query.urlencode()}")


@step
def chat(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    name = request.GET.get("system", "")
    given = {each.name: each.chat for each in study.design.systems}.get(name)
    size = Tallies(study).size
    setting = study.setting
    role = study.design.role
    usual = usual_prompt(setting.backdrop, has_target=setting.targets, role=role)
    form = ChatForm(posted(request), name if given else "chat", given, usual=usual, role=role)
    context = {}
    if job := trial_job(request, study, run_trial):
        tried = job.arguments
        settings = msgspec.convert(tried["chat"], Chat)
        form = ChatForm(posted(request), tried["system"], settings, tried["number"], usual, role)
        context = trial_context(study, job, size)
    if form.is_valid():
        try:
            return _submit(request, member, study, form)
        except UserError as error:
            form.add_error(None, str(error))
    known = placeholders(setting.backdrop, has_target=setting.targets)
    context |= {
        "study": study,
        "size": size,
        "form": form,
        "entry": MODELS.entries["chat"],
        "placeholders": builder_placeholders(setting.backdrop) if role == "builder" else known,
        "noun": output_word(role),
        "editing": given,
    }
    return render(request, "studies/setup/chat.html", context)


@page(Role.MANAGER, "GET", "POST")
def requests(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = find_study(member.project, pk)
    if name := request.POST.get("again"):
        changes.ask_again(study=study, name=name, by=member.user)
    elif name := request.POST.get("leave"):
        require_idle(study)
        title = f"Leave what {name} skipped out of “{study}”"
        return place(request, member, study, DropSkipped(name), title, "study-systems")
    if request.method == "POST":
        return go("study-systems", study)
    noun = output_word(study.design.role)
    context = {
        "study": study,
        "noun": noun,
        "chats": chat_use(study),
        "asked": [(each.system, each.in_words(noun)) for each in how_asked(study)],
        "left_out": count_left_out(study),
    }
    return render(request, "studies/chat_requests.html", context)
