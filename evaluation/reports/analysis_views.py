"""The page where a manager recodes answers and chooses the outcomes for comparing systems."""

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
from evaluation.stats.analysis import (
    EPSILONS,
    Analysis,
    Rule,
    describe_rule,
    outcome_of,
    recoded_labels,
)
from evaluation.studies.selectors import find_study


def _choice(value: str) -> tuple[str, str]:
    """A select's value is a criterion's name, a colon and an option. Names hold no colon."""
    criterion, _, option = value.partition(":")
    return criterion, option


def _changed(analysis: Analysis, fields: QueryDict) -> Analysis:
    if "remove" in fields:
        kept = (rule for n, rule in enumerate(analysis.rules) if str(n) != fields["remove"])
        return replace(analysis, rules=tuple(kept))
    if "outcome" in fields:
        return replace(analysis, outcomes=dict(map(_choice, fields.getlist("outcome"))))
    if "epsilon" in fields:
        return replace(analysis, epsilon=from_fields(fields, Analysis).epsilon)
    criterion, option = _choice(fields.get("source", ""))
    condition = fields.get("condition")
    when = Condition(*_choice(condition)) if condition else None
    becomes = fields.get("becomes", "").strip()
    if not becomes:
        raise UserError("Say what the option should count as.")
    rule = from_fields(fields, Rule, criterion=criterion, option=option, becomes=becomes, when=when)
    return replace(analysis, rules=(*analysis.rules, rule))


@page(Role.MANAGER, "GET", "HEAD", "POST")
def recoding(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = find_study(member.project, pk)
    revision, analysis = latest_analysis(study)
    if request.method == "POST":
        changed = msgspec.to_builtins(_changed(analysis, request.POST))
        write = from_fields(request.POST, AnalysisWrite, analysis=changed)
        save_analysis(study=study, author=member.user, write=write)
        return redirect(url("study-recoding", member.project, pk))
    rubric = study.design.rubric
    criteria = [
        (criterion, recoded_labels(criterion, analysis.rules), outcome_of(criterion, analysis))
        for criterion in rubric.criteria
        if criterion.options
    ]
    context = {
        "study": study,
        "criteria": criteria,
        "compared": any(outcome for *_, outcome in criteria),
        "rules": [describe_rule(rule, rubric) for rule in analysis.rules],
        "epsilon": analysis.epsilon,
        "epsilons": EPSILONS,
        "revision": revision,
        "key": uuid4().hex,
    }
    return render(request, "reports/recoding.html", context)
