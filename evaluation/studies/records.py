"""Reading a study out of the database, as its file and as its record."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
from django.db.models import Case, Q, QuerySet, Value, When
from msgspec import UNSET
from msgspec.structs import replace

from annotator.text import mend
from evaluation.protocol.design import ScenarioEntry, StudyFile
from evaluation.protocol.record import (
    EvaluatorRecord,
    ItemRecord,
    JudgmentRecord,
    Record,
    ScenarioRecord,
)
from evaluation.protocol.turn_fields import output_fields, turn_fields
from evaluation.studies.chats.exchanges import count_left_out, how_asked
from evaluation.studies.drawing import has_target
from evaluation.studies.models import REPEATED, Scenario, Shown, Study
from evaluation.studies.pictures import pictures_of
from evaluation.studies.seen_targets import first_sightings
from evaluation.studies.selectors import latest_judgments, people_in
from evaluation.studies.sweeping import in_sample


def _published(study: Study) -> QuerySet[Scenario]:
    """As of the design in hand, though a wave may be published between two queries."""
    return study.scenarios.filter(wave__lte=len(study.design.waves))


def study_outline(study: Study) -> StudyFile:
    """Without its scenarios, so it takes no query."""
    return StudyFile(
        name=study.name, seed=study.seed, evaluators=study.overlap, design=study.design
    )


def study_file(study: Study) -> StudyFile:
    design = study.design
    outputs: defaultdict[tuple[int, int], dict[str, str]] = defaultdict(dict)
    names = [system.name for system in design.systems if system.source != "corpus"]
    made = study.candidates.filter(system__in=names).order_by("system")
    for game, utterance, system, text in made.values_list("game", "utterance", "system", "text"):
        outputs[game, utterance][system] = text
    served = _published(study).filter(is_repeat=False).order_by("item__position")
    rows = served.values_list("item__game", "item__game__name", "utterance")
    role = design.role
    scenarios = tuple(ScenarioEntry.of(role, name, n, outputs[game, n]) for game, name, n in rows)
    return replace(study_outline(study), scenarios=scenarios, pictures=pictures_of(study) or UNSET)


def _among(path: str, scenarios: list[int] | None) -> Q:
    return Q() if scenarios is None else Q(**{f"{path}__in": scenarios})


def _scenarios(study: Study, only: list[int] | None) -> list[ScenarioRecord]:
    served = _published(study).filter(_among("pk", only)).order_by("item__position")
    target = Case(When(has_target("item__game__"), "item__game__target__name"), default=Value(""))
    rows = served.values_list(
        *("pk", "item__game__name", "utterance", target, "stage", "before"),
        *("item__game__corpus__name", "wave", "for_people", "tied", "is_repeat"),
    )
    first: dict[tuple[str, int], int] = {}
    found = []
    for *fields, is_repeat in rows:
        scenario = ScenarioRecord(*fields)
        place = scenario.game, scenario.utterance
        if not is_repeat:
            first[place] = scenario.id
        # With `only`, what it repeats may be missing. No scenario has the id 0.
        repeats = first.get(place, 0) if is_repeat else None
        found.append(replace(scenario, repeats=repeats))
    return found


def _items(study: Study, only: list[int] | None, scenarios: set[int]) -> list[ItemRecord]:
    if study.state == Study.State.DRAFT:  # an opening may have written some
        return []
    originals: defaultdict[int, dict[str, str]] = defaultdict(dict)
    candidates = study.candidates.filter(_among("shown__scenario", only)).order_by("system")
    for shown, system, text in candidates.values_list("shown", "system", "text"):
        originals[shown][system] = text
    rows = Shown.objects.filter(_among("scenario", only), scenario__study=study)
    rows = rows.order_by("scenario__item__position", "position")
    return [
        ItemRecord(pk, scenario, text, originals[pk])
        for pk, scenario, text in rows.values_list("pk", "scenario", "text")
        if scenario in scenarios
    ]


def load_record(study: Study, only: list[int] | None = None) -> Record:
    """A fixed number of queries, whatever the size. Evaluators go by their pseudonyms.

    With `only`, it has just these scenarios and their evaluators, and its study file lists none.
    """
    # A model's answers are never a person's, even if they were given through the judging screen.
    latest = latest_judgments(study).filter(sheet__participant__is_model=False)
    latest = latest.filter(_among("sheet__assignment__item", only))
    latest = latest.order_by("sheet__assignment__item__position", "sheet__participant__number")
    # Read before the evaluators, or someone who joins meanwhile could have a judgment and no name.
    rows = list(
        latest.values_list(
            *("sheet__assignment__item", "sheet__assignment__slot"),
            *("sheet__participant", "sheet__order"),
            *("sheet__assignment__user", "sheet__assignment__item__game__target"),
            *("answers", "skipped", "comment", "seconds", "revision", "created", "unblinded"),
            named=True,
        )
    )
    people = people_in(study)
    if only is not None:
        people = people.filter(pk__in={row.sheet__participant for row in rows})
    evaluators = {
        each.pk: EvaluatorRecord(
            str(each), each.excluded, mend(each.reason), each.user.is_guest, each.ended
        )
        for each in people
    }
    scenarios = _scenarios(study, only)
    known = {scenario.id for scenario in scenarios}
    sightings = first_sightings(study)

    def knew_target(row: Any) -> bool:
        place = row.sheet__assignment__user, row.sheet__assignment__item__game__target
        return place in sightings and sightings[place] < row.created

    judgments = [
        JudgmentRecord(
            row.sheet__assignment__item,
            evaluators[row.sheet__participant].name,
            row.sheet__order,
            row.answers,
            row.skipped,
            row.comment,
            row.seconds,
            row.revision,
            row.created,
            row.unblinded,
            counted=row.sheet__assignment__slot is not None,
            knew_target=knew_target(row),
        )
        for row in rows
        if row.sheet__assignment__item in known and row.sheet__participant in evaluators
    ]
    return Record(
        study_file(study) if only is None else study_outline(study),
        study.demo_id is not None,
        scenarios,
        _items(study, only, known),
        list(evaluators.values()),
        judgments,
        how_asked(study) if only is None else [],
        count_left_out(study) if only is None else 0,
        study.setting,
    )


def export_candidates(study: Study) -> Iterator[bytes]:
    """JSON Lines as `generate` writes them, with how each was made."""
    rows = study.candidates.order_by("system", "game__name", "utterance")
    if study.state != Study.State.DRAFT:  # those outside the sample may have yet to be swept
        rows = rows.filter(Q(shown__isnull=False) | in_sample(study))
        rows = rows.exclude(edition__system=REPEATED)
    role = study.design.role
    columns = ("game__name", "utterance", "system", "text", "provenance")
    for game, code, system, text, provenance in rows.values_list(*columns).iterator():
        entry = {"game": game, **turn_fields(role, code), "system": system}
        entry |= {**output_fields(role, text), "provenance": provenance}
        yield msgspec.json.encode(entry) + b"\n"
