"""Making a draft, and the small edits to one. `contents.py` has the large ones."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import F
from msgspec.structs import replace

from annotator.accounts.models import Project
from annotator.assignments.models import Pool
from annotator.corpus.models import Demo
from annotator.errors import UserError
from annotator.notes import note
from annotator.refusals import refusal
from annotator.spelling import caseless
from evaluation.protocol.chat_prompts import DEFAULT_PROMPT, usual_prompt
from evaluation.protocol.controls import why_no_controls
from evaluation.protocol.design import MAX_SYSTEMS, Design, System
from evaluation.protocol.practice import (
    fit_practice,
    practice_scene,
    practice_texts,
    why_no_practice,
)
from evaluation.protocol.setting import Setting
from evaluation.protocol.stock import has_ready_practice, ready_practice, stock_rubrics
from evaluation.studies.changes import editing
from evaluation.studies.knowing import published, require_known, require_role
from evaluation.studies.models import Candidate, Study
from evaluation.studies.sweeping import discard, lock, sweep


def _as_builder(system: System, setting: Setting) -> System:
    """The default prompt is the Architect's text, which would misdescribe it in the study file."""
    if system.chat is None or system.chat.prompt != DEFAULT_PROMPT:
        return system
    prompt = usual_prompt(setting.backdrop, has_target=False, role="builder")
    return replace(system, chat=replace(system.chat, prompt=prompt))


def fitted(design: Design, setting: Setting) -> Design:
    if design.controls and (reason := why_no_controls(setting, design.role)):
        raise UserError(f"This study cannot have controls. {reason}")
    require_role(design)
    if design.role == "builder":
        design = replace(design, systems=tuple(_as_builder(x, setting) for x in design.systems))
    for practice in design.practice:
        if practice.role != design.role:
            raise UserError(
                f"The practice scenario {practice.game}, {practice.turn} is of the other role. "
                "An Architect's names its `utterance`, and a Builder's its `run` or `message`."
            )
        practice_scene(practice, design.context, setting)
        practice_texts(practice, design, setting)
    if has_ready_practice(design, setting):
        return replace(design, practice=ready_practice(design, setting))
    return replace(design, practice=fit_practice(design.practice, design.rubric))


def reworded(design: Design, old: Setting, new: Setting) -> Design:
    """For other games. What is ready-made follows them, and what a person wrote stays."""
    if not design.sampling.corpus_named and len(new.keys) == 1 and not new.is_mdc:
        design = replace(design, sampling=replace(design.sampling, corpus=new.keys[0]))
    role = design.role
    if old == new:
        return design
    is_stock = has_ready_practice(design, old)
    kinds = (kind for kind, rubric in stock_rubrics(old, role).items() if rubric == design.rubric)
    if kind := next(kinds, None):
        design = replace(design, rubric=stock_rubrics(new, role)[kind])
    practice = ready_practice(design, new) if is_stock else design.practice
    practice = fit_practice(practice, design.rubric)
    if not is_stock and practice != design.practice:
        note("Some answers of the practice round were dropped, as this corpus's rubric lacks them.")
    return replace(design, practice=practice)


def carried_over(design: Design, old: Setting, new: Setting) -> Design:
    """A draft's design for other games, without what cannot work with them."""
    design = reworded(design, old, new)
    if design.controls and (reason := why_no_controls(new, design.role)):
        note(f"The controls have been turned off. {reason}")
        screening = replace(design.screening, failed_controls=None)
        design = replace(design, controls=0, screening=screening)
    if reason := why_no_practice(design.practice, new):
        note(f"The practice round has been turned off. {reason}")
        design = replace(design, practice=(), screening=replace(design.screening, pass_mark=None))
    return design


def set_design(study: Study, design: Design) -> None:
    """Each system but the corpus gets an edition, and the outputs of any other go."""
    study.design = design
    is_demo = design.sampling.split == "demo"
    study.demo = Demo.objects.filter(project=study.project).first() if is_demo else None
    study.save()
    names = [system.name for system in design.systems if system.source != "corpus"]
    outputs = study.editions.filter(live=True).exclude(system="")
    outputs.exclude(system__in=names).retire()
    present = set(outputs.values_list("system", flat=True))
    for name in names:
        if name not in present:
            study.editions.create(system=name, live=True)


def changed_design(study: Study, **changes: Any) -> Design:
    data = study.design_data | msgspec.to_builtins(changes)
    try:
        return fitted(msgspec.convert(data, Design), study.setting)
    except msgspec.ValidationError as error:
        raise UserError(refusal(error, data)) from None


def change_design(*, study: Study, **changes: Any) -> None:
    with editing(study):
        set_design(study, changed_design(study, **changes))


def design_with(study: Study, systems: Sequence[System]) -> Design:
    """A system takes the place of one with the same name."""
    names = {caseless(system.name) for system in systems}
    kept = [system for system in study.design.systems if caseless(system.name) not in names]
    if (count := len(kept) + len(systems)) > MAX_SYSTEMS:
        raise UserError(
            f"A study can have at most {MAX_SYSTEMS} systems, and this would make {count:,}. "
            "Remove one first, or share the systems between two studies."
        )
    return changed_design(study, systems=[*kept, *systems])


def add_systems(*, study: Study, systems: Sequence[System]) -> None:
    """The outputs of a system that is replaced go."""
    with editing(study):
        design = design_with(study, systems)
        require_known(published(study), systems)
        study.editions.filter(system__in=[system.name for system in systems]).retire()
        set_design(study, design)


def store_generated(study: Study, system: str, made: Collection[Candidate]) -> None:
    """Within `as_draft`. They join the live edition, so that a job that stops keeps them."""
    editions = study.editions.filter(system=system, live=True)
    edition = editions.get()
    for candidate in made:
        candidate.edition = edition
    Candidate.objects.bulk_create(made, ignore_conflicts=True)
    editions.update(tally={}, revision=F("revision") + 1)


def hidden_draft(project: Project, name: str) -> Study:
    """For a change to fill and publish."""
    study = Study(project=project, kind=Pool.Kind.STUDY, name=name[:200], seed=0, overlap=1)
    study.hidden = True
    study.design = Design()
    study.save()
    return study


@contextmanager
def making(project: Project, name: str) -> Iterator[Study]:
    """A hidden draft, which is deleted if it cannot be made."""
    study = hidden_draft(project, name)
    try:
        yield study
    except UserError:
        with transaction.atomic():
            lock(study)
            discard(study)
        sweep(study)
        raise


def delete_draft(*, study: Study) -> None:
    """It is gone at once for everybody. Its rows are left for `sweep`."""
    with editing(study):
        discard(study)
