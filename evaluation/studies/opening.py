"""Checking a draft, and opening it, which fixes what evaluators are shown."""

import random
import secrets
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from annotator.assignments.models import Pool
from annotator.assignments.pools import people_of
from annotator.errors import UserError
from annotator.world.game import Message
from evaluation.protocol.blinding import base_orders, surface_form
from evaluation.protocol.controls import control_positions, false_utterance
from evaluation.protocol.giveaways import Passage, giveaways, systems_named_in
from evaluation.studies.drafts import editing, missing_outputs, scenario_keys
from evaluation.studies.eligibility import eligible_counts
from evaluation.studies.models import Candidate, Scenario, Shown, Study
from evaluation.studies.scenarios import scenarios_with_games

# Guesses, for the estimate of the workload. The dashboard gives the real times.
SECONDS_TO_READ_SCENE = 20
SECONDS_AN_ANSWER = 5


@dataclass(frozen=True)
class Workload:
    scenarios: int
    judgments: int
    people: int  # who can take part now
    needed: int  # the fewest who could finish the study
    each: int  # scenarios a person, shared evenly among `people` or, if more, `needed`
    minutes: int


def workload(study: Study) -> Workload:
    design = study.design
    scenarios = study.scenarios.count()
    judgments = scenarios * study.overlap
    people = people_of(study).count()
    needed = max(study.overlap, ceil(judgments / (design.limit or judgments)))
    each = ceil(judgments / max(people, needed))
    answers = len(design.systems) * len(design.rubric.criteria)
    seconds = SECONDS_TO_READ_SCENE + SECONDS_AN_ANSWER * answers
    return Workload(scenarios, judgments, people, needed, each, ceil(each * seconds / 60))


def problems(study: Study) -> list[str]:
    """What keeps a draft from opening."""
    design = study.design
    found = [
        f"{name} has no output for {len(keys):,} of the scenarios."
        for name, keys in missing_outputs(study).items()
        if keys
    ]
    if not design.systems:
        found.append("It has no system.")
    criteria = design.rubric.criteria
    if len(design.systems) < 2 and any(criterion.kind == "ranking" for criterion in criteria):
        found.append("A ranking needs at least two systems.")
    if design.controls and not any(criterion.control for criterion in criteria):
        found.append(
            "Control items need a criterion that says which answers are right "
            "for a false instruction."
        )
    found += [
        f"Evaluators see the study's name, and it gives away the system {name}."
        for name in systems_named_in(study.name, design)
    ]
    return found


def _read_outside_design(study: Study) -> Iterator[Passage]:
    yield "the project's name", study.project.name
    sampled = set(scenario_keys(study))
    for system, text, *key in study.candidates.values_list("system", "text", "game", "utterance"):
        if tuple(key) in sampled:
            yield f"the outputs of {system}", text


def warnings(study: Study) -> list[str]:
    design = study.design
    load = workload(study)
    found = [
        f"Evaluators will read the word “{name}”, which is a system's name. "
        f"It is in {'; '.join(places)}."
        for name, places in giveaways(design, _read_outside_design(study)).items()
    ]
    if load.people < load.needed and not design.crowd:
        found.append(
            f"It needs at least {load.needed} evaluators and has {load.people}. "
            "You can invite more after it opens."
        )
    enough = min(study.overlap, load.people)
    if short := sum(count < enough for count in eligible_counts(study).values()):
        found.append(
            f"{short:,} of the scenarios need new evaluators, "
            "because some of the present ones have seen later moments of those games."
        )
    return found


def candidates_by_text(study: Study, scenarios: list[Scenario]) -> list[dict[str, list[Candidate]]]:
    """For each scenario, the texts to show, each with the candidates that it stands for.

    The real utterance's candidate is made here, unsaved.
    """
    design = study.design
    stored = defaultdict(list)
    games = {scenario.item.game_id for scenario in scenarios}
    for candidate in study.candidates.filter(game__in=games):
        stored[candidate.game_id, candidate.utterance].append(candidate)
    name = design.real_system.name
    with_real = design.real_system in design.systems
    grouped = []
    for scenario in scenarios:
        candidates = stored[scenario.key]
        real = scenario.version.events[scenario.item.moment]
        lacks_real = with_real and all(each.system != name for each in candidates)
        if lacks_real and isinstance(real, Message):
            made = Candidate(study=study, system=name, text=real.text)
            made.game_id, made.utterance = scenario.key
            candidates.append(made)
        texts = defaultdict(list)
        for each in sorted(candidates, key=lambda candidate: candidate.system):
            text = (
                surface_form(each.text) if design.one_surface_form else " ".join(each.text.split())
            )
            texts[text].append(each)
        grouped.append(dict(texts))
    return grouped


def open_study(*, study: Study) -> None:
    with editing(study):
        if found := problems(study):
            raise UserError(f"The study cannot open yet. {' '.join(found)}")
        scenarios = scenarios_with_games(study)
        texts = candidates_by_text(study, scenarios)
        rng = random.Random(f"control texts {study.seed}")
        for index in sorted(control_positions(len(scenarios), study.design.controls, study.seed)):
            if control := false_utterance(scenarios[index].moment(), rng):
                texts[index].setdefault(control, [])

        shown = []
        candidates = []
        orders = base_orders([len(each) for each in texts], study.seed)
        for scenario, by_text, order in zip(scenarios, texts, orders, strict=True):
            for position, (text, sources) in zip(order, by_text.items(), strict=True):
                shown.append(Shown(scenario=scenario, position=position, text=text))
                for candidate in sources:
                    candidate.pk = None
                    candidate.shown = shown[-1]
                    candidates.append(candidate)
        # Writing the sample's candidates afresh also drops those outside it.
        study.candidates.all().delete()
        Shown.objects.bulk_create(shown)
        Candidate.objects.bulk_create(candidates)
        study.crowd_secret = secrets.token_urlsafe(18) if study.design.crowd else ""
        study.listed = []  # the study's row is read for every judgment
        study.state = Pool.State.OPEN
        study.save()
