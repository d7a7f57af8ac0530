"""Reading a study file that a person may have written, spelling one label in several ways."""

from collections.abc import Collection, Iterable
from typing import Any

from annotator.errors import InputError
from annotator.formats.decoding import check_texts, decode_json
from annotator.formats.files import unpacked
from annotator.formats.loose_json import as_shape
from annotator.spelling import spelt_as, whole
from annotator.text import output_fault
from annotator.world.turns import Player
from evaluation.protocol.act_texts import UnreadableError, act_fault, written_act
from evaluation.protocol.design import StudyFile, real_system
from evaluation.protocol.output_files import OtherRoleError, are_moves
from evaluation.protocol.setting import MDC_SETTING
from evaluation.protocol.stock import stock_rubrics

# Nothing is checked yet, so these helpers pass over what has the wrong type. The check names it.
_Entry = dict[str, Any]
_Options = dict[str, list[str]]  # each criterion's labels, by its name


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _entries(value: Any, *keys: str) -> list[_Entry]:
    found = _at(value, *keys)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def _spelt(written: Any, names: Collection[str]) -> Any:
    if isinstance(written, list):
        return [_spelt(each, names) if isinstance(each, str) else each for each in written]
    if not isinstance(written, str) or written in names:
        return written
    number = whole(written)
    return spelt_as(written.strip() if number is None else str(number), names)


def _respell(entry: Any, key: str, names: Collection[str]) -> None:
    if _at(entry, key) is not None:
        entry[key] = _spelt(entry[key], names)


def _respell_keys(entry: _Entry, key: str, names: Collection[str], file: str) -> _Entry:
    if not isinstance(entry.get(key), dict):
        return {}
    found: _Entry = {}
    for written, value in entry[key].items():
        name = _spelt(written, names)
        if name in found:
            raise InputError(file, f"two keys of one `{key}` both mean {name!r}. Keep one.")
        found[name] = value
    entry[key] = found
    return found


def _defined(entries: Iterable[_Entry], key: str) -> list[str]:
    """The names that these entries give, which lose the spaces around them."""
    named = [entry for entry in entries if isinstance(entry.get(key), str)]
    for entry in named:
        entry[key] = entry[key].strip()
    return [entry[key] for entry in named]


def _mend_rubric(criteria: list[_Entry]) -> _Options:
    options: _Options = {}
    for criterion in criteria:
        if criterion.get("kind") == "scale":
            for point in _entries(criterion, "options"):
                _respell(point, "label", ())
        labels = _defined(_entries(criterion, "options"), "label")
        _respell(criterion, "control", labels)
        when = criterion.get("when")
        _respell(when, "criterion", options)
        _respell(when, "option", options.get(str(_at(when, "criterion")), ()))
        if criterion.get("kind") != "text":
            options |= dict.fromkeys(_defined([criterion], "name"), labels)
    return options


def _mend_systems(design: Any, generators: Collection[str]) -> list[str]:
    real = real_system(str(_at(design, "sampling", "split")))
    for system in _entries(design, "systems"):
        if known := {"corpus": [real.name], "generator": generators}.get(str(system.get("source"))):
            _respell(system, "name", known)
    return _defined(_entries(design, "systems"), "name")


def _fault(output: str, role: Player) -> str | None:
    if role == "architect":
        return output_fault(output)
    try:
        return act_fault(written_act(output))
    except UnreadableError as error:
        return str(error)


def _check_outputs(study: StudyFile, file: str) -> None:
    """Not part of the type, since a bundle's study is read whatever its outputs hold."""
    for number, scenario in enumerate(study.scenarios):
        for system, text in scenario.outputs.items():
            if fault := _fault(text, study.design.role):
                place = f"at $.scenarios[{number}].outputs.{system:.100}"
                raise InputError(file, f"the output {fault}.", place)
    for name in (system.name for system in study.design.systems if study.design.role != "builder"):
        if are_moves(scenario.outputs.get(name, "") for scenario in study.scenarios):
            raise OtherRoleError(file, "builder")


def as_study_file(value: object, file: str, generators: Collection[str] = ()) -> StudyFile:
    """Each mention of a criterion, an option or a system takes the spelling of its definition.

    It empties `value`, which in a large file would take room beside its copies.
    """

    def mend(study: Any) -> None:
        if isinstance(value, dict):
            value.clear()
        design = _at(study, "design")
        criteria = _entries(design, "rubric", "criteria")
        role: Player = "builder" if _at(design, "sampling", "role") == "builder" else "architect"
        stock = stock_rubrics(MDC_SETTING, role)["default"]
        default = {each.name: each.labels for each in stock.criteria}
        options = _mend_rubric(criteria) or default
        names = _defined(criteria, "name") or options
        for scene in _entries(design, "practice"):
            for candidate in _entries(scene, "candidates"):
                answers = _respell_keys(candidate, "answers", names, file)
                for name in answers.keys() & options.keys():
                    _respell(answers, name, options[name])
        systems = _mend_systems(design, generators)
        for scenario in _entries(study, "scenarios"):
            _respell_keys(scenario, "outputs", systems, file)

    study = as_shape(value, file, StudyFile, mend)
    _check_outputs(study, file)
    return check_texts(study, file)


def read_study_file(data: bytes, file: str, generators: Collection[str] = ()) -> StudyFile:
    data, file = unpacked(data, file)
    return as_study_file(decode_json(data, file, object), file, generators)
