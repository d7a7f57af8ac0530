"""The files about a study's evaluators, and the form that gives them their rates."""

from collections.abc import Sequence
from decimal import Decimal

from django import forms
from django.http import Http404, HttpResponse, QueryDict

from annotator.formats.tables import write_csv, write_workbook
from annotator.site.downloads import download
from evaluation.studies.models import Study
from evaluation.studies.questionnaire_results import answer_rows
from evaluation.studies.roster import STATUSES, Entry, Rates, approval_list, bonus_list, roster

FILES = (
    "evaluators.csv",
    "evaluators.xlsx",
    "questionnaires.csv",
    "questionnaires.xlsx",
    "approve.txt",
    "bonuses.txt",
)
_COLUMNS = (
    *("evaluator", "name", "crowd", "status", "reason", "judged", "skipped"),
    *("active_minutes", "elapsed_minutes", "controls", "controls_failed", "qualification"),
    *("approved", "reward", "bonus", "pay", "pay_per_hour"),
)


def _amount(label: str, places: int = 2) -> forms.DecimalField:
    return forms.DecimalField(
        label=label, required=False, min_value=0, max_value=10**6, decimal_places=places
    )


def _statuses(label: str) -> forms.MultipleChoiceField:
    boxes = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(
        label=label, choices=list(STATUSES.items()), required=False, widget=boxes
    )


class RatesForm(forms.Form):
    reward = _amount("Reward for each who is approved")
    per_scenario = _amount("Bonus for each scenario", places=4)
    hourly = _amount("Least pay per hour")
    approve = _statuses("Approve")
    bonus = _statuses("Give bonuses to")

    def __init__(self, query: QueryDict) -> None:
        """The page sends `ticked`, since boxes that are all empty send nothing."""
        data = query.copy()
        if "ticked" not in query:
            data.setlistdefault("approve", list(Rates.approve))
            data.setlistdefault("bonus", list(Rates.bonus))
        super().__init__(data)

    def rates(self) -> Rates:
        data = self.cleaned_data
        return Rates(
            reward=data["reward"] or Decimal(0),
            per_scenario=data["per_scenario"] or Decimal(0),
            hourly=data["hourly"] or Decimal(0),
            approve=tuple(data["approve"]),
            bonus=tuple(data["bonus"]),
        )


def _rounded(number: float | Decimal | None) -> float | None:
    return None if number is None else round(float(number), 2)


def _row(entry: Entry) -> list[object]:
    person = entry.person
    times = (entry.minutes, entry.elapsed_minutes)
    money = (entry.reward, entry.bonus, entry.pay, entry.pay_per_hour)
    return [
        *(str(person), str(person.user), person.user.is_guest, entry.status, person.reason),
        *(entry.judged, entry.skipped, *map(_rounded, times)),
        *(entry.met.controls, entry.met.failed, _rounded(person.score), entry.is_approved),
        *map(_rounded, money),
    ]


def _content(study: Study, entries: list[Entry], name: str, extension: str) -> bytes:
    if extension == "txt":
        return (approval_list if name == "approve" else bonus_list)(entries).encode()
    rows: Sequence[Sequence[object]] = [_COLUMNS, *map(_row, entries)]
    if name == "questionnaires":
        rows = answer_rows(study.design.questionnaires, entries)
    if extension == "xlsx":
        return write_workbook({name: rows})
    return write_csv([str(each) for each in rows[0]], rows[1:])


def roster_download(study: Study, file: str, rates: Rates) -> HttpResponse:
    if file not in FILES:
        raise Http404
    name, _, extension = file.partition(".")
    content = _content(study, roster(study, rates), name, extension)
    return download(content, f"{study.name[:80]} {name}", extension)
