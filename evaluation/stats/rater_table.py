"""Agreement in any table of ratings, for the command, the page and the API."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from annotator.errors import InputError, UserError
from annotator.formats.tables.grids import read_grid
from annotator.notes import note, taking_notes
from annotator.spelling import fold
from annotator.wording import counted
from evaluation.stats.ratings import explaining, names
from evaluation.stats.ratings.answers import Reader
from evaluation.stats.ratings.choices import Choices, given_roles, read_names
from evaluation.stats.ratings.contents import extra_header_rows, with_index_named
from evaluation.stats.ratings.explaining import ColumnUse
from evaluation.stats.ratings.key_columns import find_keys
from evaluation.stats.ratings.layout import Layout
from evaluation.stats.ratings.measures import MOST_OPTIONS, Criterion, CriterionAgreement
from evaluation.stats.ratings.models import compare_models, find_models, model_notes, people_only
from evaluation.stats.ratings.rating_columns import find_ratings
from evaluation.stats.ratings.scales import in_order
from evaluation.stats.ratings.unfolding import unfolded

MOST_CRITERIA = 500
_NO_CHOICES = Choices()
_NAMED = 3  # of the criteria that share a note


class TableAgreement(Struct, frozen=True):
    rows: int
    columns: list[ColumnUse]
    notes: list[str]  # each choice that was made in reading the table, and each doubt
    criteria: dict[str, CriterionAgreement]


def _layout(data: bytes, file: str, choices: Choices, notes: list[str]) -> Layout:
    named = {fold(name) for each in choices.by_role().values() for name in each}

    def score(cells: Sequence[str]) -> int:
        given = len(named.intersection(map(fold, cells))) if len(cells) > 1 else 0
        return names.header_score(cells) + 3 * given

    with taking_notes(notes.append):
        grid = with_index_named(read_grid(data, file, score, names.meaning))
        side_by_side = len(grid.columns.keys() & choices.value) > 1
        if not (choices.rater or choices.names or side_by_side):
            grid = unfolded(grid, choices.ignore)
    if extra := extra_header_rows(grid):
        notes.append(f"Skipped {counted(extra, 'row')} of Qualtrics' own under the header.")
        grid = grid.without_first(extra)
    if not grid.places:
        raise InputError(grid.file, "it has no rows.")
    return Layout(grid, choices)


def _understand(layout: Layout) -> None:
    layout.roles = given_roles(layout.grid, layout.choices)
    if pattern := layout.choices.names:
        if not (fitting := read_names(pattern, layout.having("value") or layout.free())):
            layout.refuse(f"no column of ratings has a name like “{pattern}”. {layout.found()}")
        layout.take_ratings(fitting)
    find_keys(layout)
    if not pattern:
        find_ratings(layout)
    for role in ("item", "rater"):
        if not layout.knows(role):
            layout.lacks(role)


def _by_criterion(notes: dict[str, list[str]]) -> Iterator[str]:
    """A note that many criteria share is given once."""
    for text, criteria in notes.items():
        more = f" and {len(criteria) - _NAMED:,} more" if len(criteria) > _NAMED else ""
        yield f"{', '.join(criteria[:_NAMED])}{more}: {text}"


def measure_table(data: bytes, file: str, choices: Choices = _NO_CHOICES) -> TableAgreement:
    """If the columns cannot be understood, the error's details list them as far as they were."""
    notes: list[str] = []
    layout = _layout(data, file, choices, notes)
    try:
        _understand(layout)
        found = Reader(layout).read()
        if not found:
            raise InputError(layout.grid.file, "it has no ratings.")
        if len(found) > MOST_CRITERIA:
            cause = f"it has {len(found):,} criteria, and the limit is {MOST_CRITERIA}."
            raise InputError(layout.grid.file, f"{cause} Are they items or raters?")
        models = find_models(found.values(), choices, layout.grid.file)
    except UserError as error:
        error.details["columns"] = explaining.column_uses(layout)
        for text in notes:  # how the file was read may be the cause
            note(text)
        raise
    notes += [*explaining.reading(layout), *explaining.doubts(layout)]
    notes += model_notes(found.values(), models, choices)
    steps = choices.order.split(",")
    criteria = {}
    own_notes: dict[str, list[str]] = {}
    for name, answers in found.items():
        criterion = Criterion(people_only(answers, models), steps)
        criteria[name] = criterion.measure(notes)
        if models:
            compared = compare_models(answers, models, choices.epsilon, MOST_OPTIONS)
            criteria[name] = replace(criteria[name], models=compared)
        for text in criterion.notes:
            own_notes.setdefault(text, []).append(name)
    if choices.order and not any(
        len(in_order(steps, each.spellings)) > 1 for each in found.values()
    ):
        notes.append(f"No criterion has two of the labels in “{choices.order}”.")
    notes += _by_criterion(own_notes)
    return TableAgreement(len(layout.grid.places), explaining.column_uses(layout), notes, criteria)
