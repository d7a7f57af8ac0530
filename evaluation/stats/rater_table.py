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

COLUMNS = {"item": ("item id",), "rater": ("evaluator", "annotator", "coder"), "criterion": (), "value": ("label",)}
MOST_OPTIONS = 30  # beyond it the values are hardly options, and each gets no figure of its own
# With three digits after it, a comma may separate thousands, so such a label is left as text.
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*|,(?![0-9]{3}$)[0-9]+)?|\.[0-9]+)(?:[eE][-+][0-9]{2})?")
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


def _measure(answers: dict[tuple[str, str], tuple[frozenset[Hashable], Row]], labels: _Labels) -> CriterionAgreement:
    item_numbers: dict[str, int] = {}
    set_numbers: dict[frozenset[Hashable], int] = {}
    items = np.array([item_numbers.setdefault(item, len(item_numbers)) for item, _ in answers], dtype=np.int64)
    codes = np.array([set_numbers.setdefault(each, len(set_numbers)) for each, _ in answers.values()], dtype=np.int64)
    ratings = Ratings.of(items, codes, len(set_numbers))
    alpha, masi, options = agreement.nominal_alpha(ratings).figure, None, {}
    if 0 < len(labels) <= MOST_OPTIONS:
        sets = np.array([[label in each for label in labels] for each in set_numbers])
        for spelling, picked in sorted(zip(labels.values(), sets.T, strict=True), key=lambda pair: pair[0].casefold()):
            options[spelling] = agreement.nominal_alpha(Ratings.of(items, picked[codes].astype(np.int64), 2)).figure
        masi = agreement.masi_alpha(ratings, sets).figure if sets.sum(1).max() > 1 else None
    fleiss = agreement.fleiss_kappa(ratings, int(ratings.answers.max(initial=0))).figure
    raters, spellings = len({rater for _, rater in answers}), sorted(labels.values(), key=str.casefold)
    return CriterionAgreement(
        alpha.value, alpha.n, alpha.raw, alpha.reason, raters, len(answers), spellings, fleiss, masi, options
    )


def table_agreement(data: bytes, file: str) -> dict[str, CriterionAgreement]:
    """An empty cell is a missing answer. `|` separates the labels of a multiple choice."""
    criteria: _Labels = {}
    empty: Counter[str] = Counter()
    labels: defaultdict[str, _Labels] = defaultdict(dict)
    answers: dict[str, dict[tuple[str, str], tuple[frozenset[Hashable], Row]]] = {}
    for row in read_table(data, file, COLUMNS, list(COLUMNS)):
        given = {_identity(part): part.strip() for part in row.cells["value"].split("|") if _identity(part) != ""}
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
        item, rater = _name(row, "item"), _name(row, "rater")
        earlier, first = of_criterion.setdefault((item, rater), (frozenset(given), row))
        if earlier != given.keys():
            raise row.error(
                f"rater {rater!r} gives item {item!r} the {criterion} {row.cells['value']!r}, but gave it "
                f"{first.cells['value']!r} on {first.place}. Keep one, or write a multiple choice as A|B in one cell."
            )
    return {name: replace(_measure(found, labels[name]), empty=empty[name]) for name, found in answers.items()}
