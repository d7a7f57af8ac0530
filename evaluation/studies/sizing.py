"""A study's scenarios, and those that it could have, as the planning of its size sees them."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Count
from msgspec.structs import replace

from evaluation.protocol.design import MAX_SCENARIOS
from evaluation.stats.analysis import Analysis
from evaluation.stats.planning import Measure, Planner, on_screen, plannable
from evaluation.stats.resampling import Ints, numbered
from evaluation.studies.contents import turns_of_its_file
from evaluation.studies.drawing import available_turns, corpus_of, draw
from evaluation.studies.models import Study

MOST_TO_REVIEW = 20_000  # scenarios. Beyond, counting them would hold up the last step's page.


def judged_clusters(study: Study) -> Ints:
    """The target of each scenario that people judge. A draft has yet to draw their part."""
    scenarios = study.scenarios.filter(for_people=True).order_by("item__game")
    games = scenarios.values_list("item__game", "item__game__target")
    counted = list(games.annotate(Count("utterance", distinct=True)))  # a wave may repeat some
    clusters = numbered(target or -game for game, target, _ in counted)
    everyone = np.repeat(clusters, [count for *_, count in counted])
    shuffled = np.random.RandomState(study.seed).permutation(everyone)
    return shuffled[: study.design.for_people] if study.state == Study.State.DRAFT else shuffled


def supplied_clusters(study: Study) -> Ints:
    """The targets of all that it could sample, in the order in which a sample would take them."""
    project = study.project
    sampling = replace(study.design.sampling, count=MAX_SCENARIOS)
    if study.list_name and study.state == Study.State.DRAFT:
        turns = turns_of_its_file(study)
    else:
        corpus = corpus_of(project, sampling)
        turns = list(available_turns(project, sampling.split, corpus, role=sampling.role).all)
    own = [turn for turn in turns if turn.corpus in study.setting.keys]
    fitting = [turn for turn in own if sampling.admits(turn) and sampling.is_of_kind(turn)]
    drawn = draw(project, sampling, study.seed, fitting) if fitting else []
    return numbered(turn.target or turn.game for turn in drawn)


@dataclass(frozen=True)
class Reach:
    criterion: str
    unit: str
    smallest: float | None  # None if it can find no difference


def reach(study: Study, scenarios: int) -> Reach | None:
    """Of a draft with so many scenarios, on its usual criterion and with no pilot."""
    design = study.design
    criteria = plannable(design)
    if len(design.systems) < 2 or not criteria or scenarios > MOST_TO_REVIEW:
        return None
    shown = on_screen(design)
    measure = Measure.of(criteria[0], shown, Analysis())
    planner = Planner.of(design, measure, measure.assumed)
    smallest = planner.smallest(judged_clusters(study), study.overlap)
    return Reach(criteria[0].label, measure.unit, smallest)
