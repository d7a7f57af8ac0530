"""A study's Judges tab, and the pages behind it."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.jobs.models import Job
from annotator.jobs.result_pages import Showing, download_when_ready, for_page
from annotator.jobs.views import job_list
from annotator.notes import note
from annotator.site.downloads import download_pieces
from annotator.world.turns import turn_in_words
from evaluation.judges import changes, tasks, waiting
from evaluation.judges.answer_files import column_of, score_column
from evaluation.judges.cases import require_opened
from evaluation.judges.downloads import replies_of, template_of
from evaluation.judges.forms import AnswersForm, EvaluatorForm, upload_of
from evaluation.judges.models import Verdict
from evaluation.judges.records import judges_in
from evaluation.judges.standing import judge_row, judge_rows, tokens_by_judge
from evaluation.judges.uploading import AnswersPreview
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


def to_tab(study: Study) -> HttpResponse:
    return redirect(url("study-judges", study.project, study.pk))


def _busy(jobs: list[Job]) -> set[int | None]:
    return {job.arguments.get("judge") for job in jobs if job.is_active}


def _trouble(study: Study, verdict: Verdict) -> tuple[Verdict, str, dict[str, list[str]]]:
    """A reply goes by the candidates' numbers, and a file by the items'."""
    causes: dict[str, list[str]] = {}
    for item, _, cause in verdict.unfit:
        which = f"Candidate {verdict.items.index(item) + 1}" if verdict.reply else f"Item {item}"
        causes.setdefault(which, []).append(cause)
    return verdict, turn_in_words(study.design.role, verdict.scenario.utterance), causes


def opened_study(member: Membership, pk: int) -> Study:
    study = find_study(member.project, pk)
    require_opened(study)
    return study


@page(Role.MANAGER, "GET", "POST")
def judges(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = opened_study(member, pk)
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
        return to_tab(study)
    jobs = tasks.jobs_of(study)
    rows = judge_rows(study)
    present = {row.name for row in rows if row.chat}
    context = {
        "study": study,
        "rows": rows,
        "spent": [
            (name, used)
            for name, used in tokens_by_judge(study).items()
            if used and name not in present
        ],
        "jobs": job_list(jobs),
        "busy": _busy(jobs),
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
        return to_tab(study)
    troubled = found.verdicts.exclude(misfits=0, reason="").order_by("scenario__item__position")
    listed = troubled.select_related("scenario__item__game").defer("prompt")[:LISTED]
    context = {
        "study": study,
        "row": judge_row(study, found.pk),
        "troubled": [_trouble(study, each) for each in listed],
        "busy": _busy(tasks.jobs_of(study)),
        "count": troubled.count(),
    }
    return render(request, "judges/judge.html", context)


@page(Role.MANAGER, "GET", "POST")
def upload(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = opened_study(member, pk)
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
    return to_tab(study)


def _show_check(
    request: HttpRequest, study: Study, result: Showing[AnswersPreview]
) -> HttpResponse:
    context: dict[str, Any] = {"study": study, "result": result}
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
