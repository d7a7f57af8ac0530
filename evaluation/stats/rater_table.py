"""Agreement from any table of `item`, `rater`, `criterion` and `value`."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from decimal import Decimal
from functools import lru_cache

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from annotator.formats.tables import Row, read_table
from annotator.spelling import tidy
from evaluation.stats import agreement
from evaluation.stats.agreement import Figure, Ratings
from evaluation.stats.resampling import numbered

COLUMNS = {
    "item": ("item id",),
    "rater": ("evaluator", "annotator", "coder"),
    "criterion": (),
    "value": ("label",),
}
MOST_OPTIONS = 30  # beyond it the values are hardly options, and each gets no figure of its own
# With three digits after it, a comma may separate thousands, so such a label is left as text.
_NUMBER = re.compile(
    r"[-+]?(?:[0-9]+(?:\.[0-9]*|,(?![0-9]{3}$)[0-9]+)?|\.[0-9]+)(?:[eE][-+][0-9]{2})?"
)
_Answers = dict[tuple[str, str], tuple[frozenset[Hashable], Row]]  # by item and rater
_Labels = dict[Hashable, str]  # each label's first spelling, by what identifies it


class CriterionAgreement(Struct, frozen=True):
    alpha: float | None  # nominal; several labels in one cell are one label, whatever their order
    items: int  # with two or more answers
    raw: float | None
    reason: str | None  # why alpha is undefined
    raters: int
    answers: int
    labels: list[str]
    fleiss_kappa: Figure  # over the items that have as many answers as any
    masi_alpha: Figure | None  # if some cell holds several labels
    options: dict[str, Figure]  # the alpha of choosing each label or not
    empty: int = 0  # rows with no value


@lru_cache(maxsize=4096)
def _identity(label: str) -> Hashable:
    text = tidy(label).replace("−", "-")
    if _NUMBER.fullmatch(text):
        return Decimal(text.replace(",", "."))
    return re.sub(r"(?<=\w)\.$", "", text.replace(" ", "")).replace("’", "'").casefold()


def _name(row: Row, column: str) -> str:
    """Case tells ids apart. A spreadsheet's `7.0` is still 7, but 1.10 is not 1.1."""
    name = tidy(row.cells[column])
    if not name:
        raise row.error(f"it has a value but no {column}.")
    return re.sub(r"^([0-9]+)[.,]00?$", r"\1", name)


def _measure(answers: _Answers, labels: _Labels) -> CriterionAgreement:
    items = numbered(item for item, _ in answers)
    chosen = [each for each, _ in answers.values()]
    codes = numbered(chosen)
    distinct = list(dict.fromkeys(chosen))
    ratings = Ratings.of(items, codes, len(distinct))
    alpha = agreement.nominal_alpha(ratings).figure
    masi = None
    options = {}
    if 0 < len(labels) <= MOST_OPTIONS:
        sets = np.array([[label in each for label in labels] for each in distinct])
        columns = zip(labels.values(), sets.T, strict=True)
        for spelling, picked in sorted(columns, key=lambda pair: pair[0].casefold()):
            yes_or_no = Ratings.of(items, picked[codes].astype(np.int64), 2)
            options[spelling] = agreement.nominal_alpha(yes_or_no).figure
        if sets.sum(1).max() > 1:
            masi = agreement.masi_alpha(ratings, sets).figure
    return CriterionAgreement(
        alpha=alpha.value,
        items=alpha.n,
        raw=alpha.raw,
        reason=alpha.reason,
        raters=len({rater for _, rater in answers}),
        answers=len(answers),
        labels=sorted(labels.values(), key=str.casefold),
        fleiss_kappa=agreement.fleiss_kappa(ratings, int(ratings.answers.max(initial=0))).figure,
        masi_alpha=masi,
        options=options,
    )


def table_agreement(data: bytes, file: str) -> dict[str, CriterionAgreement]:
    """An empty cell is a missing answer. `|` separates the labels of a multiple choice."""
    criteria: _Labels = {}
    empty: Counter[str] = Counter()
    labels: defaultdict[str, _Labels] = defaultdict(dict)
    answers: dict[str, _Answers] = {}
    for row in read_table(data, file, COLUMNS, list(COLUMNS)):
        parts = row.cells["value"].split("|")
        given = {_identity(part): part.strip() for part in parts if _identity(part) != ""}
        if not given and not row.cells["criterion"].strip():
            continue
        name = _name(row, "criterion")
        criterion = criteria.setdefault(_identity(name), name)
        of_criterion = answers.setdefault(criterion, {})
        if not given:
            empty[criterion] += 1
            continue
        for identity, spelling in given.items():
            labels[criterion].setdefault(identity, spelling)
        item = _name(row, "item")
        rater = _name(row, "rater")
        earlier, first = of_criterion.setdefault((item, rater), (frozenset(given), row))
        if earlier != given.keys():
            raise row.error(
                f"rater {rater!r} gives item {item!r} the {criterion} {row.cells['value']!r}, "
                f"but gave it {first.cells['value']!r} on {first.place}. "
                "Keep one, or write a multiple choice as A|B in one cell."
            )
    return {
        name: replace(_measure(found, labels[name]), empty=empty[name])
        for name, found in answers.items()
    }
