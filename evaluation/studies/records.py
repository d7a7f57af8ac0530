"""Reading a study out of the database, as its file and as its record."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec
from django.db.models import Case, F, Q, Value, When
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
from evaluation.studies.chats.exchanges import count_left_out, how_asked
from evaluation.studies.drawing import has_target
from evaluation.studies.models import Judgment, Shown, Study


def study_outline(study: Study) -> StudyFile:
    """Without its scenarios, so it takes no query."""
    return StudyFile(
        name=study.name, seed=study.seed, evaluators=study.overlap, design=study.design
    )


def study_file(study: Study) -> StudyFile:
    design = study.design
    outputs: defaultdict[tuple[int, int], dict[str, str]] = defaultdict(dict)
    real = [system.name for system in design.systems if system.source == "corpus"]
    made = study.candidates.exclude(system__in=real).order_by("system")
    for game, utterance, system, text in made.values_list("game", "utterance", "system", "text"):
        outputs[game, utterance][system] = text
    served = study.scenarios.order_by("item__position")
    rows = served.values_list("item__game", "item__game__name", "utterance")
    scenarios = tuple(ScenarioEntry(name, n, outputs[game, n]) for game, name, n in rows)
    return replace(study_outline(study), scenarios=scenarios)


def _among(path: str, scenarios: list[int] | None) -> Q:
    return Q() if scenarios is None else Q(**{f"{path}__in": scenarios})


def _items(study: Study, only: list[int] | None) -> list[ItemRecord]:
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
    ]


def load_record(study: Study, only: list[int] | None = None) -> Record:
    """A fixed number of queries, whatever the size. Evaluators go by their pseudonyms.

    With `only`, it has just these scenarios and their evaluators, and its study file lists none.
    """
    latest = Judgment.objects.filter(sheet__participant__study=study, revision=F("sheet__revision"))
    latest = latest.filter(_among("sheet__assignment__item", only))
    latest = latest.order_by("sheet__assignment__item__position", "sheet__participant__number")
    # Read before the evaluators, or someone who joins meanwhile could have a judgment and no name.
    rows = list(
        latest.values_list(
            *("sheet__assignment__item", "sheet__assignment__slot"),
            *("sheet__participant", "sheet__order"),
            *("answers", "skipped", "comment", "seconds", "revision", "created", "unblinded"),
            named=True,
        )
    )
    people = study.participants.select_related("user").order_by("number")
    if only is not None:
        people = people.filter(pk__in={row.sheet__participant for row in rows})
    evaluators = {
        each.pk: EvaluatorRecord(str(each), each.excluded, mend(each.reason), each.user.is_guest)
        for each in people
    }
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
        )
        for row in rows
    ]
    served = study.scenarios.filter(_among("pk", only)).order_by("item__position")
    target = Case(When(has_target("item__game__"), "item__game__target__name"), default=Value(""))
    scenarios = served.values_list(
        "pk", "item__game__name", "utterance", target, "stage", "before", "item__game__corpus__name"
    )
    return Record(
        study_file(study) if only is None else study_outline(study),
        study.demo_id is not None,
        [ScenarioRecord(*row) for row in scenarios],
        _items(study, only),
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
        rows = rows.exclude(shown=None)
    names = ("game", "utterance", "system", "text", "provenance")
    for row in rows.values_list("game__name", *names[1:]).iterator():
        yield msgspec.json.encode(dict(zip(names, row, strict=True))) + b"\n"
