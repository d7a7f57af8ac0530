"""Browsing a study's items, and settling those with no majority."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import msgspec
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.errors import ConflictError, UserError
from annotator.site.forms import from_fields
from annotator.world.turns import turn_in_words
from evaluation.protocol.sampling import STAGES
from evaluation.reports.item_answers import models_answers, peoples_answers
from evaluation.reports.item_lists import code_items, list_items
from evaluation.reports.review import DecisionWrite, decide, decisions_of
from evaluation.reports.shown_outputs import acts_for_viewer, output_of
from evaluation.stats.coded import Coded, Question
from evaluation.stats.majority import Verdicts, verdicts
from evaluation.stats.selection import Selection
from evaluation.studies.growth.looking import note_look
from evaluation.studies.models import Study
from evaluation.studies.selectors import find_study

_NARROWED = {
    "option": "disputes over “{}” first",
    "versus": "or from {}",
    "label": "labelled “{}”",
    "answers": "with {} or more answers",
    "ordered": "not counting those outside the order",
    "rater": "judged by {}",
    "other": "and by {}",
    "gave": "one evaluator chose “{}”",
    "against": "another chose “{}”",
    "position": "shown in place {}",
    "everyone": "excluded evaluators included",
}


@dataclass(frozen=True)
class Option:
    label: str
    votes: int
    won: bool
    contested: bool
    final: bool


@dataclass(frozen=True)
class Tally:
    question: Question
    options: list[Option]
    answers: int
    decided: bool
    no_majority: bool

    @property
    def disputed(self) -> bool:
        return self.no_majority or self.decided

    @property
    def won(self) -> list[str]:
        return [option.label for option in self.options if option.won]

    @property
    def ticked(self) -> list[str]:
        """The reviewer's part of the decision. The empty label means none of the tied options."""
        chosen = [option.label for option in self.options if option.final and not option.won]
        return (chosen or [""]) if self.decided else []


def _tally(question: Question, found: Verdicts, item: int) -> Tally:
    parts = (
        part[item].tolist() for part in (found.votes, found.won, found.contested, found.labels)
    )
    options = [Option(*each) for each in zip(question.labels, *parts, strict=True)]
    decided = bool(found.decided[item])
    waiting = bool(found.contested[item].any()) and not decided  # `found.no_majority`, of one item
    return Tally(question, options, int(found.answers[item]), decided, waiting)


def _rows(coded: Coded, selected: Iterable[tuple[int, float]]) -> Iterator[dict[str, Any]]:
    found = [(question, verdicts(coded, question)) for question in coded.questions]
    role = coded.study.design.role
    for item, dispute in selected:
        if (number := coded.item_number.get(item)) is None:
            continue  # it was of an opening that has since failed
        scenario = coded.scenarios[coded.item_scenario[number]]
        yield {
            "item": coded.items[number],
            "output": output_of(role, coded.items[number].text),
            "scenario": scenario,
            "turn": turn_in_words(role, scenario.utterance),
            "dispute": dispute * 100,
            "tallies": [_tally(question, each, number) for question, each in found],
        }


@page(Role.REVIEWER)
def items(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = find_study(member.project, pk)
    note_look(study)
    listed = list_items(member, study, request.GET)
    selection = listed.selection
    shown = Paginator(listed.selected, 50).get_page(request.GET.get("page"))
    coded = code_items(study, [item for item, _ in shown], everyone=selection.everyone)
    chosen = msgspec.to_builtins(selection)
    context = {
        "study": study,
        "coded": coded,
        "selection": selection,
        "stages": STAGES,
        "fault": listed.fault,
        "result": listed.result,
        "judged": listed.votes and len(listed.votes.item),
        "page": shown,
        "rows": list(_rows(coded, shown)),
        "narrowed": [_NARROWED[name].format(chosen[name]) for name in chosen if name in _NARROWED],
    }
    return render(request, "reports/items.html", context)


def _changes(fields: QueryDict, item: int) -> Iterator[DecisionWrite]:
    """The decisions that differ from those that the page showed.

    A criterion's fields end with its place in the form, except the first's. Among its `labels`,
    the empty one says that none of the tied options applies.
    """
    listed = zip(fields.getlist("criterion"), fields.getlist("revision"), strict=False)
    for place, (criterion, revision) in enumerate(listed):
        ending = place or ""
        ticked = fields.getlist(f"labels{ending}")
        won = fields.getlist(f"won{ending}")
        shown = fields.getlist(f"shown{ending}")
        withdraws = fields.get("withdraw") == criterion
        if withdraws or set(ticked) != set(shown):
            labels = [] if withdraws or not ticked else [*won, *filter(None, ticked)]
            given = {"item": item, "criterion": criterion, "revision": revision, "labels": labels}
            yield from_fields(fields, DecisionWrite, **given)


def _settle(request: HttpRequest, member: Membership, study: Study, item: int) -> HttpResponse:
    """Each criterion is saved or refused by itself, so that one refusal does not lose the rest."""
    changes = list(_changes(request.POST, item))
    if not changes:
        raise UserError("Nothing has changed. Choose a label first.")
    titles = {criterion.name: criterion.label for criterion in study.design.rubric.criteria}
    for write in changes:
        title = titles.get(write.criterion, write.criterion)
        try:
            stored = decide(study=study, reviewer=member.user, write=write)
            if set(stored.labels) != set(write.labels):  # the form was resent with another choice
                raise ConflictError(
                    "This page had already saved another decision. Look at it again."
                )
        except UserError as error:
            messages.error(request, f"{title} has not been saved. {error}")
        else:
            outcome = "saved" if write.labels else "withdrawn"
            messages.success(request, f"{title}: the decision has been {outcome}.")
    return redirect(request.get_full_path())


@page(Role.REVIEWER, "GET", "HEAD", "POST")
def item(request: HttpRequest, member: Membership, pk: int, item: int) -> HttpResponse:
    study = find_study(member.project, pk)
    if request.method == "POST":
        return _settle(request, member, study, item)
    note_look(study)
    listed = list_items(member, study, request.GET)
    selection = listed.selection
    coded = code_items(study, [item], everyone=selection.everyone)
    if (number := coded.item_number.get(item)) is None:
        raise Http404
    # Once decided, an item may have left the selection. It keeps its place among all items.
    wanted = {each for each, _ in listed.selected}
    wider = listed.select(Selection(selection.criterion, selection.option))
    order = [each for each, _ in wider if each in wanted or each == item]
    at = order.index(item) if item in order else -1
    neighbours = {
        name: f"{url('study-item', member.project, pk, order[index])}?{request.GET.urlencode()}"
        for name, index in (("previous", at - 1), ("next", at + 1))
        if 0 <= index < len(order)
    }
    decisions = decisions_of(study).filter(shown=item).select_related("author")
    latest = {each.criterion: each for each in decisions}
    scenarios = study.scenarios.select_related(
        "item__game__target", "item__game__corpus", "version"
    )
    scenario = scenarios.get(pk=coded.items[number].scenario)
    tallies = [_tally(question, verdicts(coded, question), number) for question in coded.questions]
    disputed = [each for each in tallies if each.disputed]
    shown = coded.items[number]
    role = study.design.role
    scene = scenario.scene(study.design)
    has_effect = role == "builder" and scene.arena is not None
    context = {
        "study": study,
        "item": shown,
        "output": output_of(role, shown.text),
        "acts": acts_for_viewer({"This candidate": shown.text}, scene) if has_effect else [],
        "originals": [(name, output_of(role, text)) for name, text in shown.originals.items()],
        "scenario": scenario,
        "scene": msgspec.to_builtins(scene),
        "no_world": study.setting.arena is None,
        "to_settle": [(each, latest.get(each.question.criterion.name)) for each in disputed],
        "agreed": [each for each in tallies if not each.disputed],
        "answers": peoples_answers(coded, number),
        "models": models_answers(coded, number),
        "place": at + 1 if item in wanted else None,
        "selected": len(wanted),
        "key": uuid4().hex,
    }
    return render(request, "reports/item.html", context | neighbours)
