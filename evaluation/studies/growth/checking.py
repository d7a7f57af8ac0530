"""Whether an addition is ready to join its study, and what it will cost."""

from dataclasses import dataclass
from math import ceil

from annotator.assignments.pools import people_of
from annotator.errors import UserError
from annotator.wording import counted, listed
from evaluation.protocol.design import System
from evaluation.protocol.giveaways import giveaways, systems_named_in
from evaluation.protocol.parts import same_share
from evaluation.studies.eligibility import short_of_people
from evaluation.studies.growth.gathering import name_clash, showing
from evaluation.studies.growth.plans import plan_of
from evaluation.studies.models import Study
from evaluation.studies.opening import lacking_outputs, seconds_a_screen
from evaluation.studies.tallies import Tallies

LOOKED = (
    "Results of this study have been looked at. Adding to it now can make a chance difference "
    "look real, so the report and the methods text will say that they were seen first."
)


@dataclass(frozen=True)
class Cost:
    scenarios: int
    for_people: int
    judgments: int
    minutes: int  # of everybody's work


def cost_of(study: Study, addition: Study) -> Cost:
    design = study.design
    size = for_people = Tallies(addition).size
    beside = plan_of(addition).beside
    if design.for_people:
        among = showing(study, beside) if beside else study.distinct_scenarios
        for_people = same_share(size, among.filter(for_people=True).count(), among.count())
    judgments = for_people * study.overlap
    seconds = seconds_a_screen(design, 2 if beside else None)
    return Cost(size, for_people, judgments, ceil(judgments * seconds / 60))


def _is_same(old: System, new: System | None) -> bool:
    """A chat model's limits may be raised."""
    if new and new.chat and old.chat:
        return new.chat.keeps_replies_to(old.chat)
    return old == new


def _of_new_scenarios(study: Study, addition: Study) -> list[str]:
    systems = {system.name: system for system in addition.design.systems}
    found = [
        f"Added scenarios need outputs of {old.name}, made as in the study."
        for old in study.design.systems
        if not _is_same(old, systems.pop(old.name, None))
    ]
    if systems:
        found.append(
            f"The study has no system {listed(systems)}. Remove it here, and add it later."
        )
    return found


def _of_new_system(study: Study, addition: Study) -> list[str]:
    systems = addition.design.systems
    if not systems:
        return ["Choose the new system, or upload its outputs."]
    if len(systems) > 1:
        names = listed(system.name for system in systems)
        return [f"One system is added at a time, and there are {names}. Remove the others."]
    found = [
        f"Evaluators see the study's name, and it gives away the system {name}."
        for name in systems_named_in(study.name, addition.design)
    ]
    return [*found, clash] if (clash := name_clash(study, systems[0])) else found


def _strays(study: Study, addition: Study, beside: str) -> bool:
    """A draft's scenarios can be drawn again, by other rules than those of a wave."""
    old, new = study.design.sampling, addition.design.sampling
    if old.kind != new.kind or not set(addition.setting.keys) <= set(study.setting.keys):
        return True
    present = showing(study, beside) if beside else study.distinct_scenarios
    keys = set(present.values_list("item__game", "utterance"))
    added = set(addition.scenarios.values_list("item__game", "utterance"))
    return not added <= keys if beside else not added.isdisjoint(keys)


def problems(study: Study, addition: Study) -> list[str]:
    """What keeps it from being added."""
    beside = plan_of(addition).beside
    found = _of_new_system(study, addition) if beside else _of_new_scenarios(study, addition)
    if addition.design.sampling != study.design.sampling and _strays(study, addition, beside):
        found.append("Its scenarios were drawn again, and do not fit. Discard it and start afresh.")
    return found + lacking_outputs(addition)


def require_ready(study: Study, addition: Study) -> None:
    if found := problems(study, addition):
        raise UserError(f"It cannot be added yet. {' '.join(found)}")


def _made_otherwise(study: Study, addition: Study) -> list[str]:
    """A project can put newly trained weights in use under a model's old name."""
    found = []
    for name in (system.name for system in study.design.systems if system.source == "generator"):
        then, now = (
            each.outputs_of(name).values_list("provenance", flat=True).first()
            for each in (study, addition)
        )
        if then and now and then != now:
            found.append(f"{name} has other weights or settings than when it filled the study.")
    return found


def warnings(study: Study, addition: Study) -> list[str]:
    beside = plan_of(addition).beside
    found = [LOOKED] if study.looked else []
    if short := len(short_of_people(addition, study.overlap)):
        cause = "met it before" if beside else "seen a later moment of its game"
        found.append(
            f"{short:,} of these scenarios need new evaluators. Each takes "
            f"{counted(study.overlap, 'evaluator')}, and nobody who has {cause}."
        )
    elif beside and not study.design.crowd and people_of(study).count() < 2 * study.overlap:
        found.append(
            f"The study will need at least {2 * study.overlap} evaluators, since nobody judges a "
            "scenario both with and without the new system."
        )
    read = [(f"the outputs of {by}", name) for by, name in Tallies(addition).named_in_outputs()]
    found += giveaways(addition.design, study.setting, read)
    kinds = {criterion.kind for criterion in study.design.rubric.criteria}
    if beside and kinds.isdisjoint({"single", "multiple", "scale"}):
        found.append("Drift cannot be measured, since the rubric has no choice and no scale.")
    return found if beside else found + _made_otherwise(study, addition)
