"""Finding the columns that name a row's item, rater and criterion."""

import re

from annotator.formats.tables.grids import SHEET
from annotator.spelling import fold
from evaluation.stats.ratings import names
from evaluation.stats.ratings.layout import UNNAMED, Layout
from evaluation.stats.ratings.names import is_one_item, is_one_rater, is_shown, is_sure

_BARE_NUMBER = re.compile(r"[VX]?\d+")  # as pandas and R name the columns of a matrix


def _holds_labels(layout: Layout, name: str) -> bool:
    """In `item, annotator, judge` both columns may be raters. Each item then has one row."""
    items = layout.having("item") or layout.named("item")[:1]
    if not items or layout.named("value") or any(layout.cells[each].repeats for each in items):
        return False
    others = (layout.cells[other] for other in layout.free() if other not in (name, *items))
    own = layout.cells[name]
    return own.repeats and any(own.labels.keys() & each.labels.keys() for each in others)


def _subject_beside_an_item(layout: Layout) -> str | None:
    """An experiment's subjects are its raters. Elsewhere, subjects are what was rated."""
    items = [name for name in layout.named("item") if fold(name) in ("item", "itemid", "stimulus")]
    if layout.knows("rater") or not items or not layout.cells[items[0]].repeats:
        return None
    subjects = (name for name in layout.free() if fold(name) == "subject")
    return next(
        (n for n in subjects if layout.cells[n].varies_within(layout.cells[items[0]].all)), None
    )


def _first_names_raters(layout: Layout) -> bool:
    """Krippendorff gives each rater a row, and the corner of such a matrix says little."""
    first, *others = layout.cells
    cells = layout.cells[first]
    if first not in layout.free() or cells.repeats or cells.filled < 2:
        return False
    if layout.knows("item") or sum(map(is_one_rater, others)) > 1:
        return False
    are_numbers = all(map(_BARE_NUMBER.fullmatch, others))
    are_items = 2 * sum(map(is_one_item, others)) > max(len(others), 2)
    if all(map(is_one_rater, cells.counts)) and not layout.named("value"):
        return first in UNNAMED or are_numbers or are_items
    if is_sure(first, "item") or names.candidates(others, "item"):
        return False
    if first in UNNAMED:
        return are_items or (are_numbers and len(others) > cells.filled)
    return are_items and fold(first) in ("id", "subject")


def _find_rater(layout: Layout) -> None:
    found = (name for name in layout.named("rater") if not _holds_labels(layout, name))
    if name := next(found, None):
        layout.give(name, "rater")
    elif subject := _subject_beside_an_item(layout):
        layout.give(subject, "rater")
    elif layout.knows("rater"):
        return
    elif SHEET in layout.free() and layout.has_one_value():
        layout.give(SHEET, "rater")
    elif "AssignmentId" in layout.free():  # a batch that was published without its workers
        layout.give("AssignmentId", "rater")
    elif _first_names_raters(layout):
        layout.give(next(iter(layout.cells)), "rater")


def _crosses_raters(layout: Layout) -> list[str]:
    """Whatever it is called, a first column names items if no rater has one of its cells twice."""
    others = layout.named("value") + layout.named("criterion")
    free = [name for name in layout.free() if name not in (*others, *UNNAMED)]
    if not free or len(layout.free()) < 2 or not layout.repeat("rater"):
        return []
    cells = layout.cells[free[0]]
    criteria = [layout.cells[name].all for name in layout.named("criterion")[:1]]
    rows = set(zip(cells.all, layout.keys("rater", "criterion"), *criteria, strict=True))
    is_before_ratings = free[0] != layout.free()[-1] or bool(layout.named("value"))
    return free[:1] if cells.repeats and len(rows) == cells.filled and is_before_ratings else []


def _beside_a_rater(layout: Layout, named: list[str]) -> list[str]:
    """An `id` that never comes again numbers the rows, and one for each rater is theirs."""
    if sure := [name for name in named if is_sure(name, "item") or fold(name) == "hitid"]:
        return sure
    raters = layout.keys("rater")
    ids = [name for name in layout.free() if names.last_word(name) == "id"]
    repeated = [name for name in dict.fromkeys(named + ids) if layout.cells[name].repeats]
    varying = [name for name in repeated if layout.cells[name].varies_within(raters)]
    # In a crowd, each rater may have a single row.
    return varying or [n for n in repeated if n in named and (n in ids or layout.has_one_value())]


def _use_the_rows(layout: Layout) -> None:
    """With no name to go by, a row is an item if the columns are plainly raters."""
    first = next(iter(layout.cells))
    cells = layout.cells[first]
    is_id = names.last_word(first) == "id" and not cells.repeats
    is_id &= not any(map(is_one_item, layout.cells))
    if first in layout.free() and (first in UNNAMED or is_id) and cells.filled:
        if not layout.has_one_value():  # or it numbers the rows of a table of single answers
            layout.give(first, "item")
        return
    columns = layout.having("value") or layout.free()
    plain = sum(is_one_rater(name) or bool(names.two_in_one([name])) for name in columns) > 1
    layout.rows_are_items = plain or layout.knows("rater") or len(layout.having("value")) > 1


def _find_item(layout: Layout) -> None:
    if layout.knows("item"):
        return
    found = layout.named("item")
    if layout.having("rater"):
        found = _beside_a_rater(layout, found)
    shown = list(filter(is_shown, layout.free()))
    if shown and (not found or is_shown(found[0])):
        layout.roles |= dict.fromkeys(shown, "item")
    elif found:
        layout.give(found[0], "item")
    elif not layout.having("rater"):
        _use_the_rows(layout)
    elif crossing := _crosses_raters(layout):
        layout.give(crossing[0], "item")


def _find_criterion(layout: Layout) -> None:
    """A column such as `aspect` may also hold the answers, so the other columns must fit."""
    if layout.knows("criterion"):
        return
    named = layout.named("criterion")
    found = [name for name in named if is_sure(name, "criterion")]
    if not found and layout.repeat("item", "rater"):
        named += [name for name in layout.free() if fold(name) in names.MAYBE_CRITERION]
        groups = layout.keys("item", "rater")
        found = [name for name in named if layout.cells[name].varies_within(groups)]
    elif not found and layout.named("value"):
        items = layout.keys("item")
        found = [name for name in named if not layout.cells[name].varies_within(items)]
    if found:
        layout.give(found[0], "criterion")


def _add_parts(layout: Layout) -> None:
    """Several systems' outputs for one document are different items. But a model may be a rater.

    So are the turns of one dialogue, and the first sentences of several documents.
    """
    if layout.choices.item or not layout.having("item"):
        return
    parts = names.SYSTEM + names.MODEL
    if not is_sure(layout.having("item")[0], "item"):
        parts += names.PART_OF_ITEM
    for name in (name for name in layout.free() if fold(name) in parts):
        cells = layout.cells[name]
        if layout.having("rater"):
            is_theirs = not cells.varies_within(layout.keys("rater"))
            may_be_rater = is_theirs and fold(name) in names.MODEL
        else:
            may_be_rater = layout.has_one_value()
        numbers_rows = layout.having("rater") and not cells.repeats
        if cells.varies_within(layout.keys("item")) and not (may_be_rater or numbers_rows):
            layout.give(name, "item")


def _add_pair(layout: Layout) -> None:
    """A question is asked of several pairs of systems, and at several turns."""
    if layout.choices.item or not (layout.having("item") and layout.having("rater")):
        return
    items = layout.keys("item")
    named = [name for name in layout.free() if fold(name) in names.PAIRED]
    if len(named) > 1 and any(layout.cells[name].varies_within(items) for name in named):
        layout.roles |= dict.fromkeys(named, "item")


def find_keys(layout: Layout) -> None:
    _find_rater(layout)
    _find_item(layout)
    _add_pair(layout)
    _add_parts(layout)
    _find_criterion(layout)
