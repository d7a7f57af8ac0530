"""One archive from which every figure can be computed again, with no database."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping

import msgspec

from annotator.formats.packing import add_entry
from evaluation.reports.files.bundled_records import record_json
from evaluation.reports.files.prose import versions
from evaluation.reports.files.sheets import json_file
from evaluation.stats.analysis import Inputs
from evaluation.stats.campaign_record import BundledDialogue, CampaignRecord
from evaluation.stats.campaign_report import CampaignResults
from evaluation.stats.games.record import RoomRecord
from evaluation.stats.games.report import RoomReport
from evaluation.stats.study_report import DEMO, Report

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
_ROOM = """A Blocktalk room.
`blocktalk recompute THIS.zip` computes every figure again and compares them.

room.json        the design, and each game's players, outcome, answers and distance after each move
statistics.json  the figures, as they were exported
games.csv        the games, as a table
answers.csv      the answers, as a table, if the room asks questions
summary.txt      the summary, in words
versions.json    the software that computed them

The dialogues themselves are in the export of the room's corpus.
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


def write_room_bundle(record: RoomRecord, report: RoomReport, extras: Mapping[str, bytes]) -> bytes:
    return zipped(
        {
            "README.txt": _readme(_ROOM, demo=record.demo),
            "room.json": msgspec.json.encode(record),
            "statistics.json": json_file(report),
            **extras,
            "versions.json": json_file(versions()),
        }
    )
