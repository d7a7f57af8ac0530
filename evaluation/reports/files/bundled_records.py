"""A study's record as a bundle holds it, and the checks on one that is read back."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import UNSET, Struct

from annotator.errors import UserError
from annotator.rubrics.answers import check_answers, check_candidate
from annotator.sdrt.moves import read_moves
from annotator.world.acting import Act
from evaluation.protocol.acts import spell_act
from evaluation.protocol.design import StudyFile
from evaluation.protocol.judges import JudgeRecord
from evaluation.protocol.record import Record
from evaluation.protocol.turn_fields import Number, output_fields, turn_fields, turn_of
from evaluation.reports.files.columns import Columns


class _Turn(Struct):
    utterance: Number = UNSET
    run: Number = UNSET
    message: Number = UNSET

    def __post_init__(self) -> None:
        turn_of(self)


class _Output(Struct):
    moves: str
    text: str

    @property
    def stored(self) -> str:
        moves = read_moves(self.moves)
        if self.moves and not moves:
            raise UserError(f"“{self.moves[:60]}” is not a list of moves.")
        return spell_act(Act(tuple(moves), self.text))


class _Item(_Output):
    originals: dict[str, _Output]


def record_json(record: Record) -> bytes:
    """Without its study file. A Builder's turns and outputs are named as in every other file."""
    fields = msgspec.structs.asdict(record)
    del fields["study"]
    if record.study.design.role == "builder":
        fields["scenarios"] = scenarios = msgspec.to_builtins(record.scenarios)
        for each in scenarios:
            each |= turn_fields("builder", each.pop("utterance"))
        fields["items"] = items = msgspec.to_builtins(record.items)
        for each in items:
            each |= output_fields("builder", each["text"])
            own = each["originals"].items()
            each["originals"] = {name: output_fields("builder", text) for name, text in own}
    return msgspec.json.encode(fields)


def read_record(fields: dict[str, Any], study: StudyFile) -> Record:
    if study.design.role == "builder":
        for name in ("scenarios", "items"):
            fields[name] = msgspec.convert(fields.get(name), list[dict[str, Any]])
        for each in fields["scenarios"]:
            each["utterance"] = turn_of(msgspec.convert(each, _Turn))[1]
        for each in fields["items"]:
            item = msgspec.convert(each, _Item)
            each["text"] = item.stored
            each["originals"] = {name: output.stored for name, output in item.originals.items()}
    record = msgspec.convert(fields | {"study": study}, Record)
    _check_record(record)
    return record


def _check_record(record: Record) -> None:
    """A bundle may have been edited, and the statistics assume what the database enforces."""
    rubric = record.study.design.rubric
    scenarios = {each.id for each in record.scenarios}
    raters = {each.name for each in record.evaluators}
    systems = {system.name for system in record.study.design.systems}
    for item in record.items:
        if item.scenario not in scenarios or not item.originals.keys() <= systems:
            raise UserError(f"item {item.id} names a scenario or a system that the study lacks.")
    for wave in record.study.design.waves:
        if wave.system and not {wave.system, wave.beside} <= systems:
            raise UserError("a wave names a system that the study lacks.")
    homes = {item.id: item.scenario for item in record.items}
    columns = Columns(record)
    words = {item.id: columns.words(item) for item in record.items}
    seen = set()
    for sheet in record.judgments:
        place = f"{sheet.evaluator}'s judgment of scenario {sheet.scenario}"
        of_items = {homes.get(item) for item in sheet.order}
        if sheet.evaluator not in raters or of_items != {sheet.scenario}:
            raise UserError(f"{place} names an evaluator or an item that is not listed.")
        if (sheet.evaluator, sheet.scenario) in seen or len(set(sheet.order)) < len(sheet.order):
            raise UserError(f"{place} is there twice, or has an item twice.")
        seen.add((sheet.evaluator, sheet.scenario))
        texts = [words[item] for item in sheet.order]
        try:
            if sheet.answers:
                size = len(texts)
                check_answers(rubric, sheet.answers, candidates=size, complete=True, words=texts)
        except UserError as error:
            raise UserError(f"{place}: {error}") from None


def check_judges(judges: Iterable[JudgeRecord], record: Record) -> None:
    design = record.study.design
    columns = Columns(record)
    words = {item.id: columns.words(item) for item in record.items if not item.is_control}
    size = len(design.systems)
    for judge in judges:
        if unknown := {*judge.answers, *judge.scores} - words.keys():
            raise UserError(
                f"the model {judge.name} judges item {min(unknown)}, which is not listed."
            )
        for item, answers in judge.answers.items():
            try:
                own = words[item]
                check_candidate(design.rubric, answers, candidates=size, complete=False, words=own)
            except ValueError as error:
                raise UserError(
                    f"the model {judge.name}'s answer to item {item}: {error}"
                ) from None
