"""The page where a manager recodes answers and chooses the outcomes on which systems are compared."""

from uuid import uuid4

import msgspec
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from msgspec.structs import replace

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.rubrics.rubric import Condition
from annotator.site.forms import from_fields
from evaluation.reports.review import AnalysisWrite, latest_analysis, save_analysis
from evaluation.stats.analysis import Analysis, Rule, describe_rule, outcome_of, recoded_labels
from evaluation.studies.selectors import find_study


def _changed(analysis: Analysis, fields: QueryDict) -> Analysis:
    """A select's value is a criterion's name, a colon and an option. Names hold no colon."""
    if "remove" in fields:
        return replace(analysis, rules=tuple(r for n, r in enumerate(analysis.rules) if str(n) != fields["remove"]))
    if "outcome" in fields:
        return replace(analysis, outcomes=dict(value.partition(":")[::2] for value in fields.getlist("outcome")))
    criterion, _, option = fields.get("source", "").partition(":")
    when = Condition(*fields.get("condition", "").partition(":")[::2]) if fields.get("condition") else None
    if not (becomes := fields.get("becomes", "").strip()):
        raise UserError("Say what the option should count as.")
    rule = from_fields(fields, Rule, criterion=criterion, option=option, becomes=becomes, when=when)
    return replace(analysis, rules=(*analysis.rules, rule))


@page(Role.MANAGER, "GET", "HEAD", "POST")
def recoding(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = find_study(member.project, pk)
    revision, analysis = latest_analysis(study)
    if request.method == "POST":
        write = from_fields(request.POST, AnalysisWrite, analysis=msgspec.to_builtins(_changed(analysis, request.POST)))
        save_analysis(study=study, author=member.user, write=write)
        return redirect(url("study-recoding", member.project, pk))
    rubric = study.design.rubric
    criteria = [
        (criterion, recoded_labels(criterion, analysis.rules), outcome_of(criterion, analysis))
        for criterion in rubric.criteria
        if criterion.options
    ]
    rules = [describe_rule(rule, rubric) for rule in analysis.rules]
    context = {"study": study, "criteria": criteria, "rules": rules, "revision": revision, "key": uuid4().hex}
    return render(request, "reports/recoding.html", context | {"compared": any(outcome for *_, outcome in criteria)})
