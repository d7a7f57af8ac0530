"""Finding the columns that name a row's item, rater and criterion."""

from annotator.formats.tables.grids import SHEET, nameless
from annotator.spelling import fold
from evaluation.stats.ratings import names
from evaluation.stats.ratings.layout import Layout
from evaluation.stats.ratings.names import is_one_rater, is_shown, is_sure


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


def _find_rater(layout: Layout) -> None:
    found = (name for name in layout.named("rater") if not _holds_labels(layout, name))
    if name := next(found, None):
        layout.give(name, "rater")
    elif subject := _subject_beside_an_item(layout):
        layout.give(subject, "rater")
    elif not layout.knows("rater") and SHEET in layout.free() and layout.has_one_value():
        layout.give(SHEET, "rater")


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
    if (
        first in layout.free()
        and first in (nameless(1), "Unnamed: 0")
        and layout.cells[first].filled
    ):
        if layout.has_one_value():
            return  # pandas numbered the rows of a table that has one for each answer
        are_raters = all(map(is_one_rater, layout.cells[first].counts))
        layout.give(first, "rater" if are_raters else "item")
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


def _add_system(layout: Layout) -> None:
    """Several systems' outputs for one document are different items. But a model may be a rater."""
    if layout.choices.item or not layout.having("item"):
        return
    for name in (name for name in layout.free() if fold(name) in names.SYSTEM):
        cells = layout.cells[name]
        if layout.having("rater"):
            may_be_rater = not cells.varies_within(layout.keys("rater"))
        else:
            may_be_rater = layout.has_one_value()
        if cells.varies_within(layout.keys("item")) and not may_be_rater:
            layout.give(name, "item")
            return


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
    _add_system(layout)
    _add_pair(layout)
    _find_criterion(layout)
