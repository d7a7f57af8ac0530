"""Reading a study's judges out of the database."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any, Literal, cast

import msgspec
from django.db.models import QuerySet

from evaluation.judges.models import Judge, Verdict
from evaluation.protocol.judges import JudgeRecord
from evaluation.studies.models import Shown, Study


def judges_in(study: Study) -> QuerySet[Judge]:
    return Judge.objects.filter(study=study).order_by("pk")


def judges_stamp(study: Study) -> list[tuple[int, int]]:
    """Different whenever a judge, an answer or a score is."""
    return list(judges_in(study).values_list("pk", "revision"))


def _how_asked(rows: list[Any]) -> dict[str, Any]:
    ways = Counter(msgspec.json.encode(row.asked, order="sorted") for row in rows if not row.reason)
    sent = [msgspec.json.decode(way) | {"scenarios": n} for way, n in sorted(ways.items())]
    return {"sent": sent, "skipped": sum(bool(row.reason) for row in rows)}


def _record(judge: Judge, rows: list[Any], wanted: Collection[int] | None) -> JudgeRecord:
    values = {
        item: value
        for row in rows
        for item, value in zip(row.items, row.values, strict=True)
        if value not in (None, {}) and (wanted is None or item in wanted)
    }
    misfits = (misfit for row in rows for misfit in row.unfit)
    unfit = Counter(name for item, name, _ in misfits if wanted is None or item in wanted)
    provenance = judge.chat | _how_asked(rows) if judge.chat else judge.provenance
    source = cast(Literal["chat", "upload", "metric"], judge.source)
    answers, scores = ({}, values) if source == "metric" else (values, {})
    return JudgeRecord(judge.name, source, answers, scores, dict(sorted(unfit.items())), provenance)


def judges_of(study: Study, items: Collection[int] | None = None) -> list[JudgeRecord]:
    """In the order in which they were added. With `items`, they have answered only those."""
    if not (judges := list(judges_in(study))):
        return []
    verdicts = Verdict.objects.filter(judge__in=judges).order_by("scenario")
    if items is not None:
        verdicts = verdicts.filter(
            scenario__in=Shown.objects.filter(pk__in=items).values("scenario")
        )
    rows = defaultdict(list)
    columns = ("judge", "items", "values", "unfit", "reason", "asked")
    for row in verdicts.values_list(*columns, named=True):
        rows[row.judge].append(row)
    wanted = None if items is None else set(items)
    return [_record(judge, rows[judge.pk], wanted) for judge in judges]
