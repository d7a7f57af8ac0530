"""The form in which criteria are written, for a rubric or a questionnaire.

`static/js/rubric/` edits rows and sends them back. Rows refer to each other by id and not by
label, so a new label breaks nothing. Each problem is filed under the row and the part at fault.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import get_args

import msgspec
from django.http import JsonResponse
from django.utils.text import slugify
from msgspec import Struct

from annotator.errors import ConflictError, UserError
from annotator.formats.decoding import check_texts, decode_json
from annotator.rubrics.rubric import Answers, Condition, Criterion, Kind, Option, Value, chosen
from annotator.rubrics.spans import spans_in
from annotator.spelling import fold

ALL_KINDS: tuple[Kind, ...] = get_args(Kind)
CHOICES: tuple[Kind, ...] = ("single", "multiple", "scale")
MAX_CRITERIA = 20
MAX_OPTIONS = 30
MAX_LABEL = 100


class OptionRow(Struct):
    id: str
    label: str = ""
    guidance: str = ""
    example: str = ""
    outside_order: bool = False
    control: bool = False  # whether it is right for a control


class CriterionRow(Struct):
    """It keeps what its present kind has no use for, so that trying a kind loses nothing."""

    id: str
    label: str = ""
    kind: Kind = "single"
    guidance: str = ""
    options: list[OptionRow] = []
    start: int | None = 1  # a scale's first point
    ordered: bool = False
    ties: bool = False
    when: str = ""  # an option's id


def version_of(*stored: object) -> str:
    """Stands for what a page was made from."""
    return sha256(msgspec.json.encode(stored, order="sorted")).hexdigest()[:16]


def require_version(sent: str, *stored: object) -> None:
    if sent != version_of(*stored):
        raise ConflictError(
            "This was changed in another tab, or by someone else, after you opened this page. "
            "Nothing has been saved. Open the page again to work on the newer version."
        )


def _option_id(criterion: str, label: str) -> str:
    return f"{criterion}={label}"


def rows_of(criteria: Sequence[Criterion]) -> list[CriterionRow]:
    """A stored criterion's id is its name. The ids of new rows start with `+`."""
    return [
        CriterionRow(
            each.name,
            each.label,
            each.kind,
            each.guidance,
            [
                OptionRow(
                    _option_id(each.name, option.label),
                    **msgspec.structs.asdict(option),
                    control=option.label in each.control,
                )
                for option in each.options
            ],
            int(each.labels[0]) if each.kind == "scale" else 1,
            each.ordered,
            each.ties,
            _option_id(each.when.criterion, each.when.option) if each.when else "",
        )
        for each in criteria
    ]


def editor_data(
    criteria: Sequence[Criterion], kinds: Collection[Kind] = ALL_KINDS, **more: object
) -> object:
    """For the template `forms/rubric.html`."""
    limits = {"criteria": MAX_CRITERIA, "options": MAX_OPTIONS, "label": MAX_LABEL}
    data = {"rows": rows_of(criteria), "kinds": list(kinds), "limits": limits}
    return msgspec.to_builtins(data | more)


def refused(error: UserError) -> JsonResponse:
    """The page stays as it is, with all that was typed, and shows this."""
    return JsonResponse({"message": str(error), **error.details}, status=error.status)


@dataclass
class RubricForm:
    stored: Sequence[Criterion]
    kinds: Collection[Kind] = ALL_KINDS
    problems: dict[str, str] = field(default_factory=dict)  # by a row's id, a space and a part
    _made: dict[str, Criterion] = field(default_factory=dict)  # by id
    _labels: dict[str, str] = field(default_factory=dict)  # each option's, by id
    _conditions: dict[str, Condition] = field(default_factory=dict)  # by the option's id

    def _fault(self, row: CriterionRow | OptionRow, part: str, message: str) -> None:
        self.problems.setdefault(f"{row.id} {part}", message)

    def _label(self, row: CriterionRow | OptionRow, taken: set[str]) -> str:
        label = row.label.strip()
        if not label:
            self._fault(row, "label", "Give it a label.")
        elif len(label) > MAX_LABEL:
            self._fault(row, "label", f"A label can have at most {MAX_LABEL} characters.")
        elif fold(label) in taken:
            self._fault(row, "label", "An earlier one has the same label.")
        taken.add(fold(label))
        return label

    def _options(self, row: CriterionRow) -> list[tuple[OptionRow, str]]:
        """With their labels. A row with nothing in it is no option."""
        if row.kind in ("ranking", "text"):
            return []
        if row.kind == "scale":
            if row.start is None:
                self._fault(row, "start", "Give a whole number.")
            found = [(each, str(n)) for n, each in enumerate(row.options, row.start or 0)]
        else:
            taken: set[str] = set()
            filled = (o for o in row.options if (o.label + o.guidance + o.example).strip())
            found = [(each, self._label(each, taken)) for each in filled]
        for option, label in found:
            if "|" in label:
                self._fault(option, "label", "Leave out “|”, which separates options in exports.")
        fewest = 1 if row.kind == "spans" else 2
        if not fewest <= len(found) <= MAX_OPTIONS:
            self._fault(row, "options", f"It needs {fewest} to {MAX_OPTIONS} of these.")
        return found

    def _name(self, row: CriterionRow, label: str, rows: list[CriterionRow]) -> str:
        """Its column in exports, which follows its label."""
        labels = {each.name: each.label.strip() for each in self.stored}
        kept = {each.id for each in rows if labels.get(each.id) == each.label.strip()}
        taken = {each.name for each in self._made.values()}
        if row.id in kept - taken:
            return row.id
        stem = slugify(label, allow_unicode=True).replace("-", "_")[:56] or "criterion"
        names = (stem, *(f"{stem}_{n}" for n in range(2, 2 * len(rows) + 2)))
        return next(name for name in names if name not in kept | taken)

    def _condition(self, row: CriterionRow) -> Condition | None:
        if not row.when or row.kind == "ranking":
            return None
        if row.when not in self._conditions:
            self._fault(row, "when", "Choose an answer to a question that comes before this one.")
        return self._conditions.get(row.when)

    def _read(self, row: CriterionRow, rows: list[CriterionRow], taken: set[str]) -> None:
        if row.kind not in self.kinds:
            self._fault(row, "kind", "This kind cannot be used here.")
        label = self._label(row, taken)
        name = self._name(row, label, rows)
        when = self._condition(row)
        options = self._options(row)
        is_choice = row.kind in CHOICES
        self._labels |= {each.id: text for each, text in options}
        if is_choice:
            self._conditions |= {each.id: Condition(name, text) for each, text in options}
        if self.problems:
            return
        self._made[row.id] = Criterion(
            name,
            label,
            row.kind,
            row.guidance.strip(),
            tuple(
                Option(text, each.guidance.strip(), each.example.strip(), each.outside_order)
                for each, text in options
            ),
            ordered=row.ordered and row.kind == "single",
            when=when,
            control=tuple(text for each, text in options if each.control and is_choice),
            ties=row.ties and row.kind == "ranking",
        )

    def criteria(self, sent: str) -> tuple[Criterion, ...]:
        """From the rows as JSON. The error has every problem, with any that the caller added."""
        rows = check_texts(decode_json(sent.encode(), "The form", list[CriterionRow]), "The form")
        if len(rows) > MAX_CRITERIA:
            raise UserError(f"There can be at most {MAX_CRITERIA} questions, not {len(rows)}.")
        taken: set[str] = set()
        for row in rows:
            self._read(row, rows, taken)
        if self.problems:
            raise UserError("Nothing has been saved. Mend what is marked.", problems=self.problems)
        return tuple(self._made.values())

    def _carried(self, old: Criterion, new: Criterion, value: Value) -> Value | None:
        def renamed(label: str) -> str:
            return self._labels.get(_option_id(old.name, label), "")

        if old.kind == new.kind == "spans":
            spans = [span._replace(label=renamed(span.label)) for span in spans_in(value)]
            kept = [str(span) for span in spans if span.label]
            return kept if kept or not spans else None
        if old.kind not in CHOICES or new.kind not in CHOICES:
            return value if old.kind == new.kind else None
        labels = [label for label in map(renamed, chosen(value)) if label]
        if new.kind == "multiple":
            return labels or None
        if len(labels) != 1:
            return None
        return int(labels[0]) if new.kind == "scale" else labels[0]

    def carry(self, answers: Answers) -> Answers:
        """Answers to the stored criteria, as answers to those that have been read."""
        carried = {}
        for old in self.stored:
            new = self._made.get(old.name)
            if new and old.name in answers:
                carried[new.name] = self._carried(old, new, answers[old.name])
        return {name: value for name, value in carried.items() if value is not None}
