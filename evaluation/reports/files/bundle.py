"""One archive from which every figure can be computed again, with no database."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from annotator.errors import InputError, UserError
from annotator.formats.decoding import decode_text, parse_json
from annotator.formats.packing import add_entry
from annotator.limits import MAX_UPLOAD_BYTES
from annotator.sdrt.graph import Graph
from annotator.sdrt.matching import identities
from annotator.text import mend_escapes
from evaluation.protocol.design import StudyFile
from evaluation.protocol.judges import JudgeRecord
from evaluation.reports.files.bundled_records import check_judges, read_record, record_json
from evaluation.reports.files.prose import versions
from evaluation.reports.files.sheets import json_file
from evaluation.stats.analysis import Analysis, Decided, Inputs, check_analysis
from evaluation.stats.campaign_record import BundledDialogue, BundledRecord, CampaignRecord, Scope
from evaluation.stats.campaign_report import CampaignResults
from evaluation.stats.study_report import DEMO, Report

T = TypeVar("T")
_STUDY = """A Blocktalk study. \
`blocktalk recompute THIS.zip` computes every figure again and compares them.

study.json       the design, the scenarios and the systems' outputs
record.json      what was shown, and every evaluator's latest answers
analysis.json    recoding, the outcomes on which systems are compared, and the paper's tables
decisions.json   reviewers' labels for items with no majority
statistics.json  the figures, as they were exported
judgments.csv    the answers that enter them, as a table
summary.txt      the summary, in words
versions.json    the software that computed them
"""
_OF_JUDGES = """
These hold what models and metrics said. No person's answer is among them.

judges.json          each model judge's answers or scores, and how it was asked
model-judgments.csv  the same, as a table
"""
_CAMPAIGN = """A Blocktalk campaign.
`blocktalk recompute THIS.zip` computes every figure again and compares them.

campaign.json    the design, each graph as it was first submitted, and each person's edits and time
scope.json       which pairs of graphs the tables on agreement cover
statistics.json  the figures, as they were exported
versions.json    the software that computed them
"""


def zipped(files: Mapping[str, bytes | Iterable[bytes]]) -> bytes:
    """The same files give the same bytes. A large one may come in pieces."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            if isinstance(content, bytes):
                add_entry(archive, name, [content], len(content))
            else:
                add_entry(archive, name, content)
    return out.getvalue()


def _readme(text: str, *, demo: bool) -> bytes:
    return (f"{DEMO}\n\n{text}" if demo else text).encode()


def _campaign_json(record: CampaignRecord) -> Iterator[bytes]:
    """A `BundledRecord`, one graph at a time."""

    def fields(*names: str) -> bytes:
        return encode({name: getattr(record, name) for name in names})[1:-1]

    encode = msgspec.json.encode
    yield b'{%b,"dialogues":{' % fields("design", "demo", "labels")
    numbers = list(record.dialogues)
    starts = zip(numbers, record.starts(numbers), record.offers(numbers), strict=True)
    for place, (number, start, offer) in enumerate(starts):
        facts = record.dialogues[number]
        entry = {number: BundledDialogue(facts.name, facts.cluster, facts.trained_on, start, offer)}
        yield (b"," if place else b"") + encode(entry)[1:-1]
    yield b'},"submissions":['
    graphs = zip(record.submissions, record.graphs(record.submissions), strict=True)
    for place, (made, graph) in enumerate(graphs):
        yield (b"," if place else b"") + encode(msgspec.structs.asdict(made) | {"graph": graph})
    yield b"],%b" % fields("annotators", "reviewers")
    if record.gold:
        yield b',"gold":'
        yield from record.gold.as_json()
    yield b"}"


def write_campaign_bundle(record: CampaignRecord, results: CampaignResults) -> bytes:
    return zipped(
        {
            "README.txt": _readme(_CAMPAIGN, demo=record.demo),
            "campaign.json": _campaign_json(record),
            "scope.json": json_file(results.scope),
            "statistics.json": json_file(results),
            "versions.json": json_file(versions()),
        }
    )


def write_bundle(inputs: Inputs, report: Report, extras: Mapping[str, bytes]) -> bytes:
    """`extras` are for reading. No figure is computed from them."""
    about = _STUDY + _OF_JUDGES * bool(inputs.judges)
    judges = {"judges.json": msgspec.json.encode(inputs.judges)} if inputs.judges else {}
    return zipped(
        {
            "README.txt": _readme(about, demo=report.demo),
            "study.json": json_file(inputs.record.study),
            "record.json": record_json(inputs.record),
            "analysis.json": json_file(inputs.analysis),
            "decisions.json": json_file(inputs.decisions),
            **judges,
            "statistics.json": json_file(report),
            **extras,
            "versions.json": json_file(versions()),
        }
    )


@dataclass(frozen=True)
class Bundle:
    inputs: Inputs | tuple[CampaignRecord, Scope]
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
        record.gold.check([each.id for each in record.submissions])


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


def read_bundle(data: bytes, file: str) -> Bundle:
    archive = _Archive(data, file)
    read_inputs = _campaign_inputs if "campaign.json" in archive.entries else _study_inputs
    inputs = read_inputs(archive)
    statistics = archive.part("statistics.json", dict[str, Any])
    return Bundle(inputs, statistics, archive.part("versions.json", dict[str, str]))
