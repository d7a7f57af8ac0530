"""Making a study and changing it while it is a draft."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from django.db import transaction
from msgspec.structs import replace

from annotator.accounts.models import Project
from annotator.assignments.models import Item, Pool
from annotator.assignments.slots import lock_pool
from annotator.corpus.models import Demo
from annotator.errors import ConflictError, UserError
from annotator.refusals import refusal
from evaluation.protocol.design import Design, Sampling, StudyFile, System
from evaluation.protocol.outputs import Matched
from evaluation.protocol.practice import fit_practice, practice_scene
from evaluation.protocol.sampling import Turn, serving_order
from evaluation.studies.drawing import available_turns, draw
from evaluation.studies.models import Candidate, Scenario, Study

Key = tuple[int, int]  # a game's id and an utterance


@contextmanager
def editing(study: Study) -> Iterator[None]:
    """A transaction in which the study is a draft, and is up to date."""
    with transaction.atomic():
        lock_pool(study)
        study.refresh_from_db()
        if study.state != Pool.State.DRAFT:
            raise ConflictError(
                "This study has been opened, so its design is fixed. Make a copy to change it."
            )
        yield


def _set_design(study: Study, design: Design) -> None:
    for practice in design.practice:
        practice_scene(practice, design.context)
    study.design = replace(design, practice=fit_practice(design.practice, design.rubric))
    is_demo = design.sampling.split == "demo"
    study.demo = Demo.objects.filter(project=study.project).first() if is_demo else None
    study.save()
    study.candidates.exclude(system__in=[system.name for system in design.systems]).delete()


def change_design(*, study: Study, **changes: Any) -> None:
    with editing(study):
        try:
            design = msgspec.convert(study.design_data | msgspec.to_builtins(changes), Design)
        except msgspec.ValidationError as error:
            raise UserError(refusal(error)) from None
        _set_design(study, design)


def _store_outputs(study: Study, system: str, texts: Mapping[Turn, str]) -> None:
    games = dict(study.project.games.values_list("name", "pk"))
    candidates = [
        Candidate(
            study=study,
            system=system,
            game_id=games[turn.game],
            utterance=turn.utterance,
            text=text,
        )
        for turn, text in texts.items()
    ]
    Candidate.objects.bulk_create(
        candidates,
        update_conflicts=True,
        update_fields=["text"],
        unique_fields=["study", "system", "game", "utterance"],
        batch_size=2000,
    )


def _set_scenarios(study: Study, turns: Collection[Turn]) -> None:
    study.items.all().delete()
    games = {name: ids for name, *ids in study.project.games.values_list("name", "pk", "current")}
    ordered = serving_order(turns, study.seed)
    items = [
        Item(pool=study, position=n, game_id=games[t.game][0], moment=t.moment)
        for n, t in enumerate(ordered)
    ]
    Scenario.objects.bulk_create(
        Scenario(
            item=item,
            study=study,
            version_id=games[t.game][1],
            utterance=t.utterance,
            stage=t.stage,
            before=t.before,
        )
        for item, t in zip(Item.objects.bulk_create(items), ordered, strict=True)
    )


def scenario_keys(study: Study) -> list[Key]:
    return list(study.scenarios.order_by("item__position").values_list("item__game", "utterance"))


def missing_outputs(study: Study) -> dict[str, list[Key]]:
    """The scenarios that each system has yet to answer."""
    have = set(study.candidates.values_list("system", "game", "utterance"))
    keys = scenario_keys(study)

    def lacking(system: System) -> list[Key]:
        if system.source == "corpus":
            return []
        return [key for key in keys if (system.name, *key) not in have]

    return {system.name: lacking(system) for system in study.design.systems}


def _listed_turns(project: Project, file: StudyFile) -> list[Turn]:
    turns = available_turns(project, file.design.sampling.split, listed=True)
    found: dict[Turn, int] = {}
    systems = {system.name for system in file.design.systems if system.source != "corpus"}
    for number, entry in enumerate(file.scenarios):
        try:
            turn = turns.find(entry.game, entry.utterance)
        except LookupError as error:
            raise UserError(f"Scenario {number}: {error}. Has its corpus been imported?") from None
        if turn in found:
            raise UserError(f"Scenario {number} repeats scenario {found[turn]}.")
        if unknown := entry.outputs.keys() - systems:
            fault = f"has an output for {min(unknown)!r}, which is not one of the systems"
            raise UserError(f"Scenario {number} {fault}.")
        found[turn] = number
    return list(found)


def _as_stored(turns: Collection[Turn] | None) -> list[tuple[str, int]]:
    return sorted((turn.game, turn.utterance) for turn in turns or ())


def _uploaded_systems(study: Study) -> list[str]:
    return [system.name for system in study.design.systems if system.source == "upload"]


def turns_of_its_file(study: Study) -> list[Turn]:
    """Where the file's rows were not kept, its scenarios and uploaded outputs stand for them."""
    keys = {tuple(key) for key in study.listed}
    if not keys:
        outputs = study.candidates.filter(system__in=_uploaded_systems(study))
        keys |= set(outputs.values_list("game__name", "utterance"))
        keys |= set(study.scenarios.values_list("item__game__name", "utterance"))
    turns = available_turns(study.project, study.design.sampling.split, listed=True)
    return [turn for turn in turns.all if (turn.game, turn.utterance) in keys]


@transaction.atomic
def create_study(
    *, project: Project, file: StudyFile, among: Collection[Turn] | None = None
) -> Study:
    """A draft with the file's scenarios, or with a sample. `queue_generators` fills in the rest."""
    if file.scenarios:
        turns = _listed_turns(project, file)
    else:
        turns = draw(project, file.design.sampling, file.seed, among)
    study = Study(
        project=project,
        kind=Pool.Kind.STUDY,
        name=file.name.strip(),
        seed=file.seed,
        overlap=file.evaluators,
        everyone=file.design.crowd is None,
        listed=_as_stored(turns if file.scenarios else among),
    )
    _set_design(study, file.design)
    _set_scenarios(study, turns)
    for name in (system.name for system in file.design.systems):
        given = zip(turns, (entry.outputs.get(name, "") for entry in file.scenarios), strict=False)
        _store_outputs(study, name, {turn: text for turn, text in given if text.strip()})
    return study


def resample(
    *, study: Study, sampling: Sampling, seed: int, among: Collection[Turn] | None
) -> None:
    with editing(study):
        if (sampling.split == "demo") != (study.demo_id is not None):
            raise UserError(
                "Demo games and real games cannot meet in one study. Start a new study."
            )
        turns = draw(study.project, sampling, seed, among)
        study.seed = seed
        study.listed = _as_stored(among)
        _set_design(study, replace(study.design, sampling=sampling))
        _set_scenarios(study, turns)


def add_systems(*, study: Study, systems: Sequence[System]) -> None:
    """A system takes the place of one with the same name, and its outputs go."""
    with editing(study):
        names = {system.name.casefold() for system in systems}
        kept = [system for system in study.design.systems if system.name.casefold() not in names]
        change_design(study=study, systems=[*kept, *systems])
        study.candidates.filter(system__in=[system.name for system in systems]).delete()


def add_outputs(*, study: Study, matched: Matched) -> None:
    """More outputs for an uploaded system add to its own, and replace any for the same scenario."""
    if not matched.has_text:
        raise UserError("The file has no text column.")
    if matched.conflicting:
        raise UserError(f"Some rows give two texts for one scenario. {matched.conflicting[0]}")
    if not any(matched.outputs.values()):
        raise UserError(f"No row can be used. {(matched.unmatched + matched.empty)[0]}")
    with editing(study):
        uploaded = {name.casefold(): name for name in _uploaded_systems(study)}
        new = [name for name in matched.outputs if name.casefold() not in uploaded]
        add_systems(study=study, systems=[System(name, "upload") for name in new])
        for name, texts in matched.outputs.items():
            _store_outputs(study, uploaded.get(name.casefold(), name), texts)


def drop_scenarios(*, study: Study, lost: Collection[Key]) -> None:
    with editing(study):
        rows = study.scenarios.values_list("item__game", "item__game__name", "utterance")
        turns = available_turns(study.project, study.design.sampling.split, listed=True)
        kept = [
            turns.find(name, number) for game, name, number in rows if (game, number) not in lost
        ]
        if not kept:
            raise UserError(
                "That would leave no scenario. Upload outputs for this study's scenarios."
            )
        _set_scenarios(study, kept)


def drop_unanswered(*, study: Study) -> int:
    """Leave out the scenarios that an uploaded system has no output for. Returns how many."""
    with editing(study):
        missing = missing_outputs(study)
        lost = {key for name in _uploaded_systems(study) for key in missing[name]}
        drop_scenarios(study=study, lost=lost)
        return len(lost)


def delete_draft(*, study: Study) -> None:
    with editing(study):
        study.delete()
