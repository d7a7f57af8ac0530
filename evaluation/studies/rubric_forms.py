"""Saving a draft's rubric and its questionnaires, from the form that `annotator` has for both."""

from collections.abc import Callable

from django.http import QueryDict
from msgspec.structs import replace

from annotator.errors import UserError
from annotator.rubrics.rubric import Answers, Kind, Rubric
from annotator.site.rubric_form import CHOICES, RubricForm, require_version, version_of
from evaluation.protocol.crowd import Occasion
from evaluation.protocol.design import MAX_SYSTEMS, Design, Practice
from evaluation.protocol.stock import PREFERENCE, stock_practice, stock_rubrics
from evaluation.studies import drafts
from evaluation.studies.changes import editing
from evaluation.studies.marking import expected_answers
from evaluation.studies.models import Study

QUESTION_KINDS: tuple[Kind, ...] = (*CHOICES, "text")


def rubric_version(design: Design) -> str:
    return version_of(design.rubric, design.shown)


def ready_practice(study: Study, shown: int | None) -> tuple[Practice, ...]:
    """With no more candidates a screen than the study will have."""
    stock = stock_practice(study.setting, study.design.role)
    return tuple(replace(each, candidates=each.candidates[:shown]) for each in stock)


def samples_for(study: Study) -> list[str]:
    """Candidates for the preview. They are made up, so it needs no outputs."""
    if study.setting.arena is None:
        return ["yes, that sounds right to me", "what do you mean by that?", "no, the other one"]
    if study.design.role == "builder":
        return ["like this?", "which side do you mean?", "done, what comes next?"]
    return ["put a red block on top of that one", "now two blue ones to your left", "yes, perfect"]


def presets_of(study: Study) -> dict[str, Rubric]:
    return stock_rubrics(study.setting, study.design.role) | {"pairs": Rubric((PREFERENCE,))}


def use_preset(*, study: Study, name: str, version: str | None) -> None:
    with editing(study):
        design = study.design
        if version is not None:
            require_version(version, design.rubric, design.shown)
        presets = presets_of(study)
        shown = None if design.rubric == presets["pairs"] else design.shown
        if name == "pairs":
            shown = 2
        practice = ready_practice(study, shown) if design.practice else ()
        drafts.change_design(study=study, rubric=presets[name], practice=practice, shown=shown)


def _shown(fields: QueryDict, form: RubricForm) -> int | None:
    layout = fields.get("layout")
    if layout != "some":
        return 2 if layout == "pairs" else None
    number = fields.get("shown", "")
    if number in map(str, range(2, MAX_SYSTEMS + 1)):
        return int(number)
    form.problems["shown"] = f"Give a number from 2 to {MAX_SYSTEMS}."
    return None


def _answered(practice: Practice, carry: Callable[[Answers], Answers]) -> Practice:
    candidates = (replace(each, answers=carry(each.answers)) for each in practice.candidates)
    return replace(practice, candidates=tuple(candidates))


def save_rubric(*, study: Study, fields: QueryDict) -> int:
    """Returns how many of the practice's expected answers the new rubric has no place for."""
    with editing(study):
        design = study.design
        require_version(fields.get("version", ""), design.rubric, design.shown)
        form = RubricForm(design.rubric.criteria)
        shown = _shown(fields, form)
        criteria = form.criteria(fields.get("rows", ""))
        if all(each.kind == "text" for each in criteria):
            raise UserError("A rubric needs a criterion that is not free text.")
        if fields.get("layout") == "pairs" and not any(each.ties for each in criteria):
            problem = "Pairs need a ranking that allows ties. Add one, or show 2 at a time instead."
            raise UserError("Nothing has been saved.", problems={"shown": problem})
        practice = [_answered(each, form.carry) for each in design.practice]
        drafts.change_design(study=study, rubric=Rubric(criteria), practice=practice, shown=shown)
    return max(0, expected_answers(design) - expected_answers(study.design))


def save_questionnaire(*, study: Study, occasion: Occasion, fields: QueryDict) -> None:
    with editing(study):
        asked = study.design.questionnaires
        require_version(fields.get("version", ""), asked.of(occasion))
        read = RubricForm(asked.of(occasion), QUESTION_KINDS).criteria(fields.get("rows", ""))
        questions = tuple(replace(each, control=()) for each in read)
        drafts.change_design(study=study, questionnaires=replace(asked, **{occasion: questions}))
