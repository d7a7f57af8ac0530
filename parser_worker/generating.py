"""Filling a draft study with a generator's utterances."""

from annotator.assignments.models import Pool
from annotator.progress import Progress, silent
from evaluation.studies.drafts import editing, missing_outputs
from evaluation.studies.models import Candidate, Study
from evaluation.studies.scenarios import scenarios_with_games
from parser_worker.registry import load_generator

BATCH = 50  # scenarios between saves, so that a job that is run again goes on where it stopped


def fill_study(*, study: Study, model: str, progress: Progress = silent) -> int:
    """Generate what is missing, and return how much that was."""
    if study.state != Pool.State.DRAFT:
        return 0
    generator, missing = load_generator(model), set(missing_outputs(study).get(model, []))
    scenarios = [scenario for scenario in scenarios_with_games(study) if scenario.key in missing]
    made = []
    for done, scenario in enumerate(scenarios, 1):
        (game, utterance), text = scenario.key, generator.generate(scenario.moment())
        made.append(Candidate(study=study, system=model, game_id=game, utterance=utterance, text=text))
        progress(f"Generating with {model}", done, len(scenarios))
        if len(made) == BATCH or done == len(scenarios):
            with editing(study):
                if any((system.name, system.source) == (model, "generator") for system in study.design.systems):
                    Candidate.objects.bulk_create(made, ignore_conflicts=True)
            made = []
    return len(scenarios)
