"""Checking a draft, and opening it, which fixes what evaluators are shown."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from annotator.assignments.models import Pool
from annotator.assignments.pools import people_of
from annotator.errors import UserError
from annotator.progress import Progress, silent
from evaluation.protocol.design import Design
from evaluation.protocol.game_rules import BY_SYSTEM
from evaluation.protocol.giveaways import Passage, giveaways, systems_named_in
from evaluation.protocol.subsets import meetings
from evaluation.studies.changes import Change, changing
from evaluation.studies.chats.exchanges import skips
from evaluation.studies.eligibility import short_of_people
from evaluation.studies.marking import screening_problems
from evaluation.studies.models import Study
from evaluation.studies.seen_targets import seen_target_warnings
from evaluation.studies.showing import Material, write_shown
from evaluation.studies.tallies import Tallies

# Guesses, for the estimate of the workload. The dashboard gives the real times.
SECONDS_TO_READ_SCENE = 20
SECONDS_AN_ANSWER = 5

FEW_MEETINGS = 10  # scenarios in which two systems are shown together


@dataclass(frozen=True)
class Workload:
    scenarios: int  # that people judge
    judgments: int
    people: int  # who can take part now
    needed: int  # the fewest who could finish the study
    each: int  # scenarios a person, shared evenly among `people` or, if more, `needed`
    minutes: int


def seconds_a_screen(design: Design, texts: int | None = None) -> int:
    answers = (texts or design.shown or len(design.systems)) * len(design.rubric.criteria)
    return SECONDS_TO_READ_SCENE + SECONDS_AN_ANSWER * answers


def workload(study: Study) -> Workload:
    design = study.design
    size = Tallies(study).size
    scenarios = min(size, design.for_people or size)
    judgments = scenarios * study.overlap
    people = people_of(study).count()
    needed = max(study.overlap, ceil(judgments / (design.limit or judgments)))
    each = ceil(judgments / max(people, needed))
    seconds = seconds_a_screen(design)
    return Workload(scenarios, judgments, people, needed, each, ceil(each * seconds / 60))


def lacking_outputs(study: Study) -> list[str]:
    found = [
        f"{name} has no output for {count:,} of the scenarios."
        for name, count in Tallies(study).missing().items()
        if count
    ]
    found += [
        f"{system.name} skipped some scenarios. In the Systems step, ask again or leave them out."
        for system in study.design.systems
        if skips(study, system).exists()
    ]
    return found


def problems(study: Study) -> list[str]:
    """What keeps a draft from opening."""
    if study.extends:
        return [f"It only gathers an addition to “{study.extends}”. Add it from that study."]
    design = study.design
    found = lacking_outputs(study)
    if not design.systems:
        found.append("It has no system.")
    criteria = design.rubric.criteria
    if len(design.systems) < 2 and any(criterion.kind == "ranking" for criterion in criteria):
        found.append("A ranking needs at least two systems.")
    if design.shown and design.shown > len(design.systems):
        found.append(
            f"Each screen is to show {design.shown} systems, and it has {len(design.systems)}."
        )
    if design.for_people and design.for_people > (size := Tallies(study).size):
        found.append(f"People are to judge {design.for_people:,} scenarios, and it has {size:,}.")
    if design.controls and not any(criterion.control for criterion in criteria):
        found.append(
            "Control items need a criterion that says which answers are right "
            "for a false instruction."
        )
    found += screening_problems(design)
    found += [
        f"Evaluators see the study's name, and it gives away the system {name}."
        for name in systems_named_in(study.name, design)
    ]
    return found


def _read_outside_design(study: Study) -> Iterator[Passage]:
    yield "the project's name", study.project.name
    for system, name in Tallies(study).named_in_outputs():
        yield f"the outputs of {system}", name


def _played_by_systems(study: Study) -> list[str]:
    design = study.design
    roles = {f"item__game__labels__{BY_SYSTEM}__in": [design.role, "both"]}
    if design.real_system not in design.systems:
        return []
    if not (played := study.scenarios.filter(**roles).count()):
        return []
    name = design.real_system.name
    return [
        f"In {played:,} of the scenarios, the real turn was a system's, in a room. The report "
        f"would call it “{name}”. Remove “{name}” from the systems, or sample from another corpus."
    ]


def warnings(study: Study) -> list[str]:
    design = study.design
    load = workload(study)
    found = giveaways(design, study.setting, _read_outside_design(study))
    found += seen_target_warnings(study)
    found += _played_by_systems(study)
    if design.shows_target and study.setting.targets and (bare := Tallies(study).without_target()):
        found.append(
            f"{bare:,} of the scenarios have no target to judge a candidate against. "
            "To leave them out, sample again from only the games with a target."
        )
    if design.shown and design.shown < len(design.systems):
        met = meetings(len(design.systems), design.shown, load.scenarios, design.controls)
        if met < FEW_MEETINGS:
            found.append(
                f"Any two systems will share a screen in about {met:.2g} scenarios, which is few "
                "for comparing them. Sample more scenarios, or show more systems at a time."
            )
    if load.people < load.needed and not design.crowd:
        found.append(
            f"It needs at least {load.needed} evaluators and has {load.people}. "
            "You can invite more after it opens."
        )
    enough = min(study.overlap, load.people)
    if short := len(short_of_people(study, enough)):
        found.append(
            f"{short:,} of the scenarios need new evaluators, "
            "because some of the present ones have seen later moments of those games."
        )
    return found


def require_ready(study: Study) -> None:
    if found := problems(study):
        raise UserError(f"The study cannot open yet. {' '.join(found)}")


def open_draft(change: Change) -> None:
    """The sweep that follows drops the outputs outside the sample."""
    study = change.study
    require_ready(study)
    design = study.design
    material = Material.of_draft(study)
    real = change.new_edition(design.real_system.name)
    write_shown(change, material, material.drawn_for_people(design.for_people), real)
    with change.publishing():
        study.crowd_secret = secrets.token_urlsafe(18) if study.design.crowd else ""
        study.listed = {}  # the study's row is read for every judgment
        study.state = Pool.State.OPEN
        study.hidden = False


def open_study(*, study: Study, progress: Progress = silent) -> None:
    """In this process."""
    with changing(study, progress) as change:
        open_draft(change)
