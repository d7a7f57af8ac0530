from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.jobs.catalogue import ObsoleteError
from annotator.jobs.models import REMEMBERED
from annotator.jobs.result_pages import for_page
from annotator.site.downloads import download
from annotator.site.forms import from_fields
from evaluation.reports.files.publication import make_file
from evaluation.reports.ratings import uploads
from evaluation.reports.ratings.measuring import Outcome, outcome_of, publication
from evaluation.reports.shown_tables import downloads, on_this_page, show
from evaluation.stats.ratings.choices import Choices, without_flags
from evaluation.studies.uploads import Upload

MOST_COLUMNS = 200  # that the form offers; the others are read as they would be without it
_FOLDED = ("judge-test-by-person", "judge-confusion")
_ROLES = {
    "item": "Item",
    "rater": "Rater",
    "criterion": "Criterion",
    "value": "Ratings",
    "ignored": "Left out",
    "": "Let Blocktalk decide",
}


def sent_table(request: Any) -> Upload:
    if not (files := request.FILES.getlist("file")):
        raise UserError("Choose a table of ratings, and send it as the form field `file`.")
    return Upload.of(files[0])


@page(Role.REVIEWER, "GET", "HEAD", "POST")
def upload_table(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        key = uploads.keep(member.project, sent_table(request))
        return redirect(url("table-agreement", member.project, key))
    return render(request, "reports/ratings/upload.html", {"days": REMEMBERED.days})


def _choices(query: QueryDict) -> Choices:
    lists = {
        name: [each.strip() for each in ",".join(query.getlist(name)).split(",") if each.strip()]
        for name in ("missing", "model")
    }
    return from_fields(query, Choices, roles=query.getlist("role"), **lists)


def _columns(outcome: Outcome, choices: Choices) -> dict[str, Any]:
    """Until the table is understood, what nobody has decided stays open."""
    columns = outcome.found.columns if outcome.found else outcome.columns
    rows = []
    for number, column in enumerate(columns[:MOST_COLUMNS]):
        chosen = choices.roles[number] if number < len(choices.roles) else ""
        is_open = not outcome.found and column.role == "ignored"
        rows.append((column, chosen if is_open else column.role))
    return {"columns": rows, "more_columns": len(columns) - len(rows), "roles": _ROLES}


def _table_page(request: HttpRequest, member: Membership, key: str) -> HttpResponseBase:
    name = uploads.name_of(uploads.find(member.project, key))
    choices = _choices(request.GET)
    result = for_page(member, outcome_of(member.project, key, choices))
    context: dict[str, Any] = {"name": name, "result": result, "choices": choices}
    context["epsilon"] = "" if choices.epsilon is None else str(choices.epsilon)
    if outcome := result.value:
        context |= _columns(outcome, choices) | {"problem": without_flags(outcome.problem)}
    if outcome and outcome.found:
        source = publication(name, outcome.found)
        if file := request.GET.get("download"):
            stem, _, extension = file.rpartition(".")
            return download(make_file(source, file), f"{name.rsplit('.')[0]} {stem}", extension)
        address = on_this_page(request)
        context |= {
            "found": outcome.found,
            "notes": list(map(without_flags, outcome.found.notes)),
            "tables": [
                show(each, address, folded=each.key.startswith(_FOLDED))
                for each in source.document.tables
            ],
            "downloads": downloads(source.files, address),
        }
    return render(request, "reports/ratings/table.html", context)


@page(Role.REVIEWER, "GET", "HEAD", "POST")
def table(request: HttpRequest, member: Membership, key: str) -> HttpResponseBase:
    if request.method == "POST":
        uploads.remove(member.project, key)
        messages.success(request, "The table has been removed.")
    else:
        try:
            return _table_page(request, member, key)
        except ObsoleteError as error:
            messages.error(request, str(error))
    return redirect(url("agreement", member.project))
