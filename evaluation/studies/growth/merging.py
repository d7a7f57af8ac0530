"""Making an addition the next wave of its study.

It is a change of the addition's draft. The wave's rows are written into the study, in editions that
the draft still owns, so a change that stops is swept up as any other is. One transaction then hands
the editions over.
"""

from collections.abc import Collection
from typing import Any

from django.db import connection
from django.db.models import Max
from django.utils import timezone

from annotator.assignments.models import Item, Pool
from annotator.errors import ConflictError
from annotator.wording import counted
from evaluation.protocol.waves import Wave
from evaluation.studies.changes import Change
from evaluation.studies.growth.checking import cost_of, require_ready
from evaluation.studies.growth.gathering import showing
from evaluation.studies.growth.plans import hold, plan_of, record_wave
from evaluation.studies.models import ADDED, REPEATED, Candidate, Edition, Scenario, Study
from evaluation.studies.rows import insert
from evaluation.studies.showing import Material, write_shown

Key = tuple[int, int]  # a game's id and an utterance

_OF_SCENARIO = ("version", "utterance", "stage", "before", "role", "for_people")


def _scenario_rows(study: Study, addition: Study, beside: str) -> list[Any]:
    """In serving order. A repeat keeps the version of its game, and its place in people's part."""
    wanted = set(addition.scenarios.values_list("item__game", "utterance"))
    source = showing(study, beside) if beside else addition.scenarios.all()
    columns = ("item__game", "item__moment", *_OF_SCENARIO)
    rows = source.order_by("item__position").values_list(*columns, named=True)
    return [row for row in rows if (row.item__game, row.utterance) in wanted]


def _write_scenarios(change: Change, study: Study, rows: list[Any], **marks: object) -> Edition:
    edition = change.new_edition(ADDED, len(rows))
    first = study.items.aggregate(last=Max("position", default=-1))["last"] + 1

    def write(batch: list[tuple[int, Any]]) -> None:
        items = ((position, row.item__game, row.item__moment) for position, row in batch)
        insert(Item, ["position", "game", "moment"], items, pool=study.pk, offered=False, full=True)
        made = study.items.filter(position__range=(batch[0][0], batch[-1][0])).order_by("position")
        keys = made.values_list("pk", flat=True)
        scenarios = ((pk, *row[2:]) for pk, (_, row) in zip(keys, batch, strict=True))
        names = ["item", *_OF_SCENARIO]
        insert(Scenario, names, scenarios, study=study.pk, edition=edition.pk, **marks)

    change.write("Saving the scenarios", enumerate(rows, first), len(rows), write)
    return edition


def _copy_outputs(
    change: Change, study: Study, source: Study, system: str, keys: Collection[Key]
) -> Edition:
    """An old system's are repeats. They do not say again how they were made."""
    is_repeat = source == study
    edition = change.new_edition(REPEATED if is_repeat else ADDED)
    field = Candidate._meta.get_field("provenance")
    names = ["game", "utterance", "text", "provenance"]
    stored = source.outputs_of(system).order_by("game", "utterance").values_list(*names)
    rows = (
        (game, utterance, text, field.get_db_prep_save({} if is_repeat else made, connection))
        for game, utterance, text, made in stored
        if (game, utterance) in keys
    )

    def write(batch: list[tuple[Any, ...]]) -> None:
        insert(Candidate, names, batch, study=study.pk, edition=edition.pk, system=system)

    change.write(f"Saving the outputs of {system}", rows, len(keys), write)
    return edition


def _write_wave(change: Change, study: Study, number: int, beside: str) -> Edition:
    """Returns the edition of its scenarios."""
    addition = change.study
    rows = _scenario_rows(study, addition, beside)
    keys = {(row.item__game, row.utterance) for row in rows}
    edition = _write_scenarios(change, study, rows, wave=number, is_repeat=bool(beside))
    sources = {system.name: addition for system in addition.design.systems}
    if beside:
        sources[beside] = study
    real = study.design.real_system.name
    outputs = [
        _copy_outputs(change, study, source, system, keys)
        for system, source in sources.items()
        if system != real
    ]
    scenarios = Scenario._base_manager.filter(edition=edition)
    material = Material(study, scenarios, list(sources), outputs, number)
    if beside:
        for_people = set(scenarios.filter(for_people=True).values_list("pk", flat=True))
    else:
        for_people = material.drawn_for_people(cost_of(study, addition).for_people)
    of_real = change.new_edition(REPEATED if beside == real else ADDED)
    write_shown(change, material, for_people, of_real)
    return edition


def merge(change: Change) -> str:
    """Returns what to tell the manager."""
    addition = change.study
    study = Study.objects.get(pk=addition.extends_id or 0)
    require_ready(study, addition)
    plan = plan_of(addition)
    number = len(study.design.waves) + 1
    edition = _write_wave(change, study, number, plan.beside)
    new = addition.design.systems if plan.beside else ()
    with change.publishing():
        hold(study)
        if len(study.design.waves) + 1 != number:
            raise ConflictError("The study grew in another way meanwhile. Try again.")
        addition.editions.filter(change=change.token).update(study=study)
        addition.editions.retire()
        addition.exchanges.update(study=study)
        served = Scenario._base_manager.filter(edition=edition, for_people=True, tied=False)
        Item.objects.filter(pk__in=served.values("pk")).update(offered=True, full=False)
        wave = Wave(timezone.now(), scenarios=edition.size, later_only=plan.later_only)
        if new:
            wave = Wave(wave.time, system=new[0].name, beside=plan.beside)
        record_wave(study, wave, *new)
        # Its row stays for a while, so that its job can be found to have succeeded.
        addition.hidden = True
        addition.state = Pool.State.CLOSED
    added = new[0].name if new else counted(edition.size, "scenario")
    return f"Added {added} as wave {number}.{reminder(study)}"


def reminder(study: Study) -> str:
    """To follow the news of a wave."""
    if study.state == Pool.State.OPEN:
        return ""
    return f" The study is {study.state}, so nobody can judge until it is open again."
