"""The changes that give a draft its scenarios and outputs."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from django.db import transaction
from msgspec.structs import replace

from annotator.accounts.models import Project
from annotator.corpus.models import Demo
from annotator.errors import UserError
from annotator.progress import Progress, silent
from annotator.spelling import caseless
from annotator.world.turns import turn_in_words
from evaluation.protocol.act_texts import written_act
from evaluation.protocol.acts import spell_act
from evaluation.protocol.design import Design, Sampling, StudyFile, System
from evaluation.protocol.outputs import Matched
from evaluation.protocol.sampling import Turn
from evaluation.protocol.setting import MDC_SETTING, Setting
from evaluation.protocol.stock import rubric_of
from evaluation.protocol.turn_fields import turn_of
from evaluation.studies.changes import Change, changing
from evaluation.studies.chats.exchanges import skips
from evaluation.studies.drafts import (
    carried_over,
    design_with,
    fitted,
    making,
    reworded,
    set_design,
)
from evaluation.studies.drawing import draw, listable_turns, setting_of
from evaluation.studies.knowing import require_known, unpublished
from evaluation.studies.models import Exchange, Study
from evaluation.studies.obstacles import note_obstacles
from evaluation.studies.pictures import with_pictures
from evaluation.studies.recasting import recast
from evaluation.studies.rows import Output, write_outputs, write_scenarios
from evaluation.studies.tallies import Tallies

_OF_OTHER_ROLE = {
    "architect": "has `utterance`, but a Builder's study names `run` or `message`",
    "builder": 'is a Builder\'s turn, so `sampling` needs `"role": "builder"`',
}


def _listed_turns(project: Project, file: StudyFile) -> list[Turn]:
    turns = listable_turns(project, file.design.sampling)
    found: dict[Turn, int] = {}
    systems = {system.name for system in file.design.systems if system.source != "corpus"}
    for number, entry in enumerate(file.scenarios):
        role, code = turn_of(entry)
        if role != file.design.role:
            raise UserError(f"Scenario {number} {_OF_OTHER_ROLE[role]}.")
        try:
            turn = turns.find(entry.game, code)
        except LookupError as error:
            raise UserError(f"Scenario {number}: {error}. Has its corpus been imported?") from None
        if turn in found:
            raise UserError(f"Scenario {number} repeats scenario {found[turn]}.")
        if unknown := entry.outputs.keys() - systems:
            fault = f"has an output for {min(unknown)!r}, which is not one of the systems"
            raise UserError(f"Scenario {number} {fault}.")
        found[turn] = number
    return list(found)


def _listed_outputs(file: StudyFile, turns: list[Turn]) -> Iterator[tuple[str, dict[Turn, str]]]:
    """One system's at a time, since a study can have a million."""
    for system in file.design.systems:
        texts = {}
        for turn, entry in zip(turns, file.scenarios, strict=False):
            text = entry.outputs.get(system.name)
            if text is not None and turn.role == "builder":
                texts[turn] = spell_act(written_act(text))
            elif text and text.strip():
                texts[turn] = text
        if texts:
            yield system.name, texts


def _as_stored(turns: Collection[Turn] | None) -> dict[str, list[int]]:
    utterances = defaultdict(list)
    for turn in turns or ():
        utterances[turn.game].append(turn.utterance)
    return {game: sorted(utterances[game]) for game in sorted(utterances)}


def _uploaded_systems(study: Study) -> list[str]:
    return [system.name for system in study.design.systems if system.source == "upload"]


def _turns_among(study: Study, keys: Collection[tuple[str, int]]) -> list[Turn]:
    turns = listable_turns(study.project, study.design.sampling)
    return [turn for turn in turns.all if (turn.game, turn.utterance) in keys]


def turns_of_its_file(study: Study) -> list[Turn]:
    """Where the file's rows were not kept, its scenarios and uploaded outputs stand for them."""
    keys = {(game, number) for game, numbers in study.listed.items() for number in numbers}
    if not keys:
        outputs = study.candidates.filter(system__in=_uploaded_systems(study))
        keys |= set(outputs.values_list("game__name", "utterance").distinct())
        keys |= set(study.scenarios.values_list("item__game__name", "utterance"))
    return _turns_among(study, keys)


def _outputs_of(study: Study, system: str) -> list[Output]:
    return list(study.outputs_of(system).values_list("game", "utterance", "text", "provenance"))


def _write_texts(change: Change, system: str, texts: Mapping[Turn, str], *, adding: bool) -> None:
    games = dict(change.study.project.games.values_list("name", "pk"))
    outputs = {each[:2]: each for each in (_outputs_of(change.study, system) if adding else ())}
    for turn, text in texts.items():
        place = games[turn.game], turn.utterance
        outputs[place] = (*place, text, {})
    write_outputs(change, system, outputs.values())


@contextmanager
def _first_contents(
    change: Change, file: StudyFile, turns: Collection[Turn], setting: Setting
) -> Iterator[None]:
    """Write a hidden draft's outputs within it."""
    study = change.study
    design = fitted(replace(file.design, waves=()), setting)
    if design.sampling.split == "demo":  # before any row rests on a demo game
        demo = Demo.objects.filter(project=study.project).first()
        Study._base_manager.filter(pk=study.pk).update(demo=demo)
    write_scenarios(change, turns, file.seed)
    require_known(unpublished(change), design.systems)
    yield
    with change.publishing():
        study.name = file.name.strip()
        study.seed = file.seed
        study.overlap = file.evaluators
        study.setting = setting
        set_design(study, design)


def fill_from_file(change: Change, file: StudyFile, among: Collection[Turn] | None = None) -> None:
    """The file's scenarios, or a sample."""
    study = change.study
    change.progress("Choosing the scenarios")
    if file.scenarios:
        turns = _listed_turns(study.project, file)
    else:
        turns = draw(study.project, file.design.sampling, file.seed, among)
    study.everyone = file.design.crowd is None
    study.listed = _as_stored(turns if file.scenarios else among)
    setting = setting_of(study.project, turns)
    design = with_pictures(study, file.design, file.pictures or {})
    design = replace(design, rubric=rubric_of(design))
    file = replace(file, design=reworded(design, MDC_SETTING, setting))
    outputs = _listed_outputs(file, turns)
    if design.role == "builder":
        every = dict(outputs)
        note_obstacles(study.project, every)
        outputs = iter(every.items())
    with _first_contents(change, file, turns, setting):
        for name, texts in outputs:
            _write_texts(change, name, texts, adding=False)


def fill_as_copy(change: Change, original: Study) -> None:
    """The same scenarios, outputs and settings, and no judgments."""
    study = change.study
    design = original.design
    name = f"{original.name[:190]} (copy)"
    file = StudyFile(name=name, seed=original.seed, evaluators=original.overlap, design=design)
    keys = set(original.scenarios.values_list("item__game__name", "utterance"))
    turns = _turns_among(original, keys)
    if lost := keys - {(turn.game, turn.utterance) for turn in turns}:
        game, utterance = min(lost)
        if design.role == "builder":
            raise UserError(f"{game} no longer has {turn_in_words('builder', utterance)}.")
        role = original.setting.roles.architect
        raise UserError(f"{game} no longer has the {role}'s message {utterance}.")
    study.everyone = original.everyone
    study.listed = original.listed
    with transaction.atomic():
        study.people.set(original.people.filter(crowd_id=""))
    with _first_contents(change, file, turns, original.setting):
        for system in design.systems:
            if system.source != "corpus":
                write_outputs(change, system.name, _outputs_of(original, system.name))


def create_study(*, project: Project, file: StudyFile, progress: Progress = silent) -> Study:
    """A draft, made in this process. `queue_generators` fills in the rest."""
    with making(project, file.name) as study, changing(study, progress) as change:
        study.hidden = False  # which is saved when it is published
        fill_from_file(change, file)
    return study


def redraw(
    study: Study, sampling: Sampling, seed: int, among: Collection[Turn] | None
) -> list[Turn]:
    if (sampling.split == "demo") != (study.demo_id is not None):
        raise UserError("Demo games and real games cannot meet in one study. Start a new study.")
    return draw(study.project, sampling, seed, among)


def resample(change: Change, sampling: Sampling, seed: int, among: Collection[Turn] | None) -> None:
    study = change.study
    change.progress("Choosing the scenarios")
    turns = redraw(study, sampling, seed, among)
    setting = setting_of(study.project, turns)
    design = carried_over(recast(study.design, sampling, study.setting), study.setting, setting)
    write_scenarios(change, turns, seed)
    require_known(unpublished(change), design.systems)
    with change.publishing():
        study.seed = seed
        study.listed = _as_stored(among)
        study.setting = setting
        set_design(study, design)


def _design_for(study: Study, matched: Matched) -> Design:
    if not matched.has_text:
        raise UserError(f"The file has no {matched.output_columns} column.")
    if matched.conflicting:
        raise UserError(f"Some rows give two texts for one scenario. {matched.conflicting[0]}")
    if not any(matched.outputs.values()):
        faults = matched.unreadable + matched.unmatched + matched.empty
        raise UserError(f"No row can be used. {faults[0]}")
    uploaded = {caseless(name) for name in _uploaded_systems(study)}
    new = [System(name, "upload") for name in matched.outputs if caseless(name) not in uploaded]
    return design_with(study, new)


def add_outputs(change: Change, matched: Matched, sampling: Sampling | None = None) -> None:
    """More outputs for an uploaded system add to its own, and replace any for the same scenario.

    With `sampling`, the scenarios are also drawn again, from the file's rows.
    """
    study = change.study
    turns = redraw(study, sampling, study.seed, matched.turns) if sampling else None
    design = _design_for(study, matched)
    setting = study.setting
    if sampling and turns:
        setting = setting_of(study.project, turns)
        design = carried_over(replace(design, sampling=sampling), study.setting, setting)
        write_scenarios(change, turns, study.seed)
        require_known(unpublished(change), design.systems)
    uploaded = {caseless(name): name for name in _uploaded_systems(study)}
    for name, texts in matched.outputs.items():
        known = uploaded.get(caseless(name))
        _write_texts(change, known or name, texts, adding=known is not None)
    with change.publishing():
        if sampling:
            study.listed = _as_stored(matched.turns)
        study.setting = setting
        set_design(study, design)


def _write_without(change: Change, lost: Collection[tuple[str, int]], advice: str) -> None:
    study = change.study
    keys = set(study.scenarios.values_list("item__game__name", "utterance")).difference(lost)
    if not (kept := _turns_among(study, keys)):
        raise UserError(f"That would leave no scenario. {advice}")
    write_scenarios(change, kept, study.seed)


def drop_unanswered(change: Change) -> int:
    """Leave out the scenarios that an uploaded system has no output for. Returns how many."""
    tallies = Tallies(change.study)
    lost: set[tuple[str, int]] = set()
    for name in _uploaded_systems(change.study):
        lost.update(tallies.unanswered(name).values_list("item__game__name", "utterance"))
    _write_without(change, lost, "Upload outputs for this study's scenarios.")
    with change.publishing():
        return len(lost)


def drop_skipped(change: Change, system: System) -> int:
    """Leave out the scenarios that a chat system skipped. Returns how many."""
    rows = list(skips(change.study, system).values_list("pk", "game__name", "utterance"))
    lost = {(str(game), int(utterance or 0)) for _, game, utterance in rows}
    _write_without(change, lost, f"Change the settings of {system.name} instead.")
    with change.publishing():
        left_out = Exchange.objects.filter(pk__in=[pk for pk, _, _ in rows])
        left_out.update(outcome=Exchange.Outcome.LEFT_OUT)
    return len(lost)
