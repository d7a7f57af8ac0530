"""One archive from which every figure can be computed again, with no database."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from annotator.errors import InputError, UserError
from annotator.formats.decoding import decode_json, decode_text
from annotator.formats.packing import add_entry
from annotator.limits import MAX_UPLOAD_BYTES
from annotator.rubrics.answers import check_answers
from annotator.text import mend_escapes
from evaluation.protocol.design import StudyFile
from evaluation.protocol.record import Record
from evaluation.reports.files.prose import versions
from evaluation.reports.files.sheets import json_file
from evaluation.stats.analysis import Analysis, Decided, Inputs, check_analysis
from evaluation.stats.study_report import DEMO, Report

T = TypeVar("T")
_README = """A Blocktalk study. `blocktalk recompute THIS.zip` computes every figure again and compares them.

study.json       the design, the scenarios and the systems' outputs
record.json      what was shown, and every evaluator's latest answers
analysis.json    recoding, and the outcomes on which systems are compared
decisions.json   reviewers' labels for items with no majority
statistics.json  the figures, as they were exported
judgments.csv    the answers that enter them, as a table
versions.json    the software that computed them
"""


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The same files give the same bytes."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            add_entry(archive, name, [content], len(content))
    return out.getvalue()


def write_bundle(inputs: Inputs, report: Report, judgments: bytes) -> bytes:
    record = msgspec.structs.asdict(inputs.record)
    return zipped(
        {
            "README.txt": (f"{DEMO}\n\n" * report.demo + _README).encode(),
            "study.json": json_file(record.pop("study")),
            "record.json": msgspec.json.encode(record),
            "analysis.json": json_file(inputs.analysis),
            "decisions.json": json_file(inputs.decisions),
            "statistics.json": json_file(report),
            "judgments.csv": judgments,
            "versions.json": json_file(versions()),
        }
    )


@dataclass(frozen=True)
class Bundle:
    inputs: Inputs
    statistics: dict[str, Any]  # untyped, since another version may have written it
    versions: dict[str, str]


def _check_record(record: Record) -> None:
    """A bundle may have been edited, and the statistics take for granted what the database enforces."""
    scenarios, raters = {each.id for each in record.scenarios}, {each.name for each in record.evaluators}
    systems = {system.name for system in record.study.design.systems}
    for item in record.items:
        if item.scenario not in scenarios or not item.originals.keys() <= systems:
            raise UserError(f"item {item.id} names a scenario or a system that the study lacks.")
    homes, seen = {item.id: item.scenario for item in record.items}, set()
    for sheet in record.judgments:
        place = f"{sheet.evaluator}'s judgment of scenario {sheet.scenario}"
        if sheet.evaluator not in raters or {homes.get(item) for item in sheet.order} != {sheet.scenario}:
            raise UserError(f"{place} names an evaluator or an item that is not listed.")
        if (sheet.evaluator, sheet.scenario) in seen or len(set(sheet.order)) < len(sheet.order):
            raise UserError(f"{place} is there twice, or has an item twice.")
        seen.add((sheet.evaluator, sheet.scenario))
        try:
            if sheet.answers:
                check_answers(record.study.design.rubric, sheet.answers, candidates=len(sheet.order), complete=True)
        except UserError as error:
            raise UserError(f"{place}: {error}") from None


def read_bundle(data: bytes, file: str) -> Bundle:
    def part(name: str, shape: type[T]) -> T:
        try:
            archive = zipfile.ZipFile(io.BytesIO(data))
            # Unpacked and zipped again, the files are often inside a folder.
            entry = next((each for each in archive.infolist() if each.filename.split("/")[-1] == name), None)
            if entry is None or entry.file_size > MAX_UPLOAD_BYTES:
                raise InputError(file, f"its {name} is too large." if entry else f"it is no bundle: it has no {name}.")
            content = archive.read(entry)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise InputError(file, f"it is not a zip archive, or is damaged ({error}).") from None
        # Release 0.1.0 stored NUL in some texts, and wrote it into their bundles.
        text = mend_escapes(decode_text(content, f"{file}/{name}"))
        return decode_json(text.encode(), f"{file}/{name}", shape)

    study, rest = part("study.json", StudyFile), part("record.json", dict[str, Any])
    analysis, decisions = part("analysis.json", Analysis), part("decisions.json", list[Decided])
    try:
        record = msgspec.convert(rest | {"study": study}, Record)
        _check_record(record)
        check_analysis(analysis, study.design.rubric)
    except (msgspec.ValidationError, UserError) as error:
        raise InputError(file, str(error)) from None
    statistics, made_with = part("statistics.json", dict[str, Any]), part("versions.json", dict[str, str])
    return Bundle(Inputs(record, analysis, decisions), statistics, made_with)
