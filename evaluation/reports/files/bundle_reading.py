"""Reading a bundle back, which anyone may have edited."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from annotator.errors import InputError, UserError
from annotator.formats.decoding import decode_text, parse_json
from annotator.limits import MAX_UPLOAD_BYTES
from annotator.sdrt.graph import Graph
from annotator.sdrt.matching import identities
from annotator.text import mend_escapes
from evaluation.protocol.design import StudyFile
from evaluation.protocol.judges import JudgeRecord
from evaluation.reports.files.bundled_records import check_judges, read_record
from evaluation.stats.analysis import Analysis, Decided, Inputs, check_analysis
from evaluation.stats.campaign_record import BundledRecord, CampaignRecord, Scope
from evaluation.stats.games.record import RoomRecord

T = TypeVar("T")


@dataclass(frozen=True)
class Bundle:
    inputs: Inputs | tuple[CampaignRecord, Scope] | RoomRecord
    statistics: dict[str, Any]  # untyped, since another version may have written it
    versions: dict[str, str]


def _check_graph(graph: Graph, place: str) -> None:
    try:
        ends = identities(graph)
    except (KeyError, RecursionError):
        raise UserError(f"{place} has a group that holds itself or a missing unit.") from None
    if any(not ends.get(end) for link in graph.links for end in (link.source, link.target)):
        raise UserError(f"{place} has a link to a unit that it lacks.")
    lengths = {unit.id: len(unit.text) for unit in graph.units}
    for label in graph.labels:
        start, end = label.words or (0, 0)
        if not 0 <= start <= end <= lengths.get(label.unit, -1):
            raise UserError(f"{place} has a label on a unit, or on words, that it lacks.")


def _check_campaign(record: BundledRecord) -> None:
    try:
        record.design.asks.check()
    except ValueError as error:
        raise UserError(f"{error}.") from None
    seen = set()
    for each in record.submissions:
        place = f"{each.annotator}'s graph of dialogue {each.dialogue}"
        if each.dialogue not in record.dialogues or each.annotator not in record.annotators:
            raise UserError(f"{place} names an annotator or a dialogue that is not listed.")
        if (each.annotator, each.dialogue) in seen:
            raise UserError(f"{place} is there twice.")
        seen.add((each.annotator, each.dialogue))
        _check_graph(each.graph, place)
    for dialogue in record.dialogues.values():
        if dialogue.start:
            _check_graph(dialogue.start, dialogue.name)
        if dialogue.offer:
            _check_graph(dialogue.offer.graph, dialogue.name)
    if record.gold:
        record.gold.check({each.id: each.dialogue for each in record.submissions})


class _Archive:
    def __init__(self, data: bytes, file: str) -> None:
        self._file = file
        with self._unpacking():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        # Unpacked and zipped again, the files are often inside a folder.
        self.entries = {e.filename.split("/")[-1]: e for e in reversed(self._zip.infolist())}

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            cause = f"it is not a zip archive, or is damaged ({error})."
            raise InputError(self._file, cause) from None

    def part(self, name: str, shape: type[T]) -> T:
        if name not in self.entries:
            raise InputError(self._file, f"it is no bundle: it has no {name}.")
        if self.entries[name].file_size > MAX_UPLOAD_BYTES:
            raise InputError(self._file, f"its {name} is too large.")
        with self._unpacking():
            content = self._zip.read(self.entries[name])
        place = f"{self._file}/{name}"
        # Release 0.1.0 stored NUL in some texts, and wrote it into their bundles.
        return parse_json(mend_escapes(decode_text(content, place)), place, shape)

    @contextmanager
    def checking(self) -> Iterator[None]:
        try:
            yield
        except (msgspec.ValidationError, UserError) as error:
            raise InputError(self._file, str(error)) from None


def _study_inputs(archive: _Archive) -> Inputs:
    study = archive.part("study.json", StudyFile)
    rest = archive.part("record.json", dict[str, Any])
    analysis = archive.part("analysis.json", Analysis)
    decisions = archive.part("decisions.json", list[Decided])
    has_judges = "judges.json" in archive.entries
    judges = archive.part("judges.json", list[JudgeRecord]) if has_judges else []
    with archive.checking():
        record = read_record(rest, study)
        check_judges(judges, record)
        check_analysis(analysis, study.design.rubric)
    return Inputs(record, analysis, decisions, judges)


def _campaign_inputs(archive: _Archive) -> tuple[CampaignRecord, Scope]:
    record = archive.part("campaign.json", BundledRecord)
    with archive.checking():
        _check_campaign(record)
    return record, archive.part("scope.json", Scope)


def _room_inputs(archive: _Archive) -> RoomRecord:
    record = archive.part("room.json", RoomRecord)
    with archive.checking():
        record.check()
    return record


def _inputs(archive: _Archive) -> Inputs | tuple[CampaignRecord, Scope] | RoomRecord:
    if "room.json" in archive.entries:
        return _room_inputs(archive)
    if "campaign.json" in archive.entries:
        return _campaign_inputs(archive)
    return _study_inputs(archive)


def read_bundle(data: bytes, file: str) -> Bundle:
    archive = _Archive(data, file)
    inputs = _inputs(archive)
    statistics = archive.part("statistics.json", dict[str, Any])
    return Bundle(inputs, statistics, archive.part("versions.json", dict[str, str]))
