"""Starting an addition: a draft of its own, in which the next wave's outputs are gathered.

So generators, chat models and uploads work for it as they do for any draft, and evaluators see
nothing of it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec
from django.db.models import Exists, OuterRef, QuerySet
from msgspec.structs import replace

from annotator.corpus.models import split_of_game
from annotator.errors import ConflictError, UserError
from annotator.predictors import MODELS
from annotator.spelling import caseless
from annotator.wording import listed
from evaluation.protocol.design import MAX_SCENARIOS, MAX_SYSTEMS, System
from evaluation.protocol.more_scenarios import sample_more, unused
from evaluation.protocol.sampling import Turn
from evaluation.studies.changes import Change
from evaluation.studies.drafts import changed_design, making, set_design
from evaluation.studies.drawing import listable_turns
from evaluation.studies.growth.plans import (
    Plan,
    first_systems,
    hold,
    pending_addition,
    require_opened,
)
from evaluation.studies.knowing import KINDS, require_known, require_role, unpublished
from evaluation.studies.models import Candidate, Scenario, Study
from evaluation.studies.rows import write_scenarios

_ONE_AT_A_TIME = "Another addition to this study is being prepared. Add or discard that one first."


def showing(study: Study, system: str) -> QuerySet[Scenario]:
    """The scenarios in which it was first shown."""
    outputs = Candidate._base_manager.filter(shown__scenario=OuterRef("pk"), system=system)
    return study.distinct_scenarios.filter(Exists(outputs))


def name_clash(study: Study, system: System) -> str:
    """Empty if it can join the study."""
    if caseless(system.name) in (caseless(each.name) for each in study.design.systems):
        return f"The study already has a system called “{system.name}”."
    return ""


def _require_room_for_system(study: Study, plan: Plan) -> None:
    if len(study.design.systems) >= MAX_SYSTEMS:
        raise UserError(f"A study can have at most {MAX_SYSTEMS} systems.")
    if plan.beside not in (old := first_systems(study)):
        raise UserError(f"A new system is judged beside one of the first: {listed(old)}.")
    if plan.system and (clash := name_clash(study, plan.system)):
        raise UserError(clash)
    if plan.system and plan.system.source == "generator":
        require_role(replace(study.design, systems=(plan.system,)))
        MODELS.find(plan.system.name, KINDS[study.design.role])


@contextmanager
def starting(study: Study, plan: Plan) -> Iterator[Study]:
    """A hidden draft for `gather` to fill. It is deleted if that is refused."""
    require_opened(study)
    if pending_addition(study):
        raise ConflictError(_ONE_AT_A_TIME)
    if plan.beside:
        _require_room_for_system(study, plan)
    with making(study.project, f"{study.name[:185]} (addition)") as addition:
        addition.extends = study
        addition.demo_id = study.demo_id
        addition.wave_data = msgspec.to_builtins(plan)
        addition.save()
        yield addition


def _keys(scenarios: QuerySet[Scenario]) -> set[tuple[str, int]]:
    return set(scenarios.values_list("item__game__name", "utterance"))


def _same_games(study: Study) -> set[str]:
    """Those that the study's sample could have come from. A list keeps to its games' splits."""
    sampling = study.design.sampling
    games = study.project.games.of_split(sampling.split)
    if sampling.split != "demo":
        games = games.filter(corpus__in=study.corpora())
    if sampling.listed_in:
        used = games.filter(pk__in=study.items.values("game"))
        splits = set(used.values_list(split_of_game(), flat=True))
        rows = games.values_list("name", split_of_game())
        return {name for name, split in rows if split in splits}
    return set(games.values_list("name", flat=True))


def _more_turns(study: Study, plan: Plan, turns: Sequence[Turn]) -> list[Turn]:
    sampling = study.design.sampling
    keys = _keys(study.distinct_scenarios)
    if len(keys) + plan.scenarios > MAX_SCENARIOS:
        raise UserError(f"A study can have at most {MAX_SCENARIOS:,} scenarios.")
    present = [turn for turn in turns if (turn.game, turn.utterance) in keys]
    games = _same_games(study)
    fitting = [
        t for t in turns if t.game in games and sampling.is_of_kind(t) and sampling.admits(t)
    ]
    free = unused(fitting, present, later_only=plan.later_only)
    if len(free) < plan.scenarios:
        fault = f"Only {len(free):,} more scenarios fit this study's sampling."
        if (every := len(unused(fitting, present, later_only=False))) > len(free):
            fault += f" With earlier moments of the games in use, {every:,} do."
        raise UserError(fault)
    return sample_more(free, present, plan.scenarios, study.seed + len(keys))


def gather(change: Change, plan: Plan) -> None:
    addition = change.study
    study = addition.extends
    assert study
    change.progress("Choosing the scenarios")
    turns = listable_turns(study.project, study.design.sampling).all
    systems = study.design.systems
    if plan.beside:
        keys = _keys(showing(study, plan.beside))
        turns = [turn for turn in turns if (turn.game, turn.utterance) in keys]
        systems = (plan.system,) if plan.system else ()
        if not turns:
            raise UserError(f"No scenario shows {plan.beside}. Choose another old system.")
    else:
        turns = _more_turns(study, plan, turns)
    design = changed_design(study, systems=systems, waves=(), shown=None, for_people=None)
    write_scenarios(change, turns, study.seed)
    require_known(unpublished(change), systems)
    with change.publishing():
        hold(study)
        if pending_addition(study):
            raise ConflictError(_ONE_AT_A_TIME)
        addition.hidden = False
        addition.seed = study.seed
        addition.overlap = study.overlap
        addition.setting = study.setting
        set_design(addition, design)
