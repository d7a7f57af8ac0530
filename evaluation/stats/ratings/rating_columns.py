"""Telling the columns that hold ratings from those that hold times, texts and the like."""

from collections import Counter
from collections.abc import Hashable, Mapping
from operator import eq

from evaluation.stats.ratings import names
from evaluation.stats.ratings.choices import quoted
from evaluation.stats.ratings.contents import strangers
from evaluation.stats.ratings.layout import KEYS, Layout
from evaluation.stats.ratings.names import Parts, Role, is_one_rater, is_sure, question_of

_MANY_ITEMS = 20  # on which raters would not all agree by luck


def _without(layout: Layout, columns: list[str], why: Mapping[str, str | None]) -> list[str]:
    layout.why |= {name: reason for name, reason in why.items() if reason}
    return [name for name in columns if not why.get(name)]


def _is_ranking(layout: Layout, name: str) -> bool:
    """The rows may be sorted by one rater's ranks, which another then shares or mostly matches."""
    own = layout.cells[name]
    others = (layout.cells[n] for n in layout.free() if not layout.cells[n].counts_rows)
    return is_one_rater(name) or any(
        each.counts.keys() == own.counts.keys() or 2 * sum(map(eq, own.all, each.all)) > own.filled
        for each in others
    )


def _plainly(layout: Layout, name: str) -> str | None:
    cells = layout.cells[name]
    if not cells.filled:
        return "empty"
    if names.may_be_asked(name) and layout.having("item") and layout.having("rater"):
        groups = (layout.keys("item"), layout.keys("rater"))
        if all(map(cells.varies_within, groups)):
            return None
    is_index = cells.counts_rows and not _is_ranking(layout, name)
    return names.why_no_rating(name) or ("it numbers the rows" if is_index else cells.kind())


def _like_ratings(layout: Layout) -> list[str]:
    columns = list(filter(question_of, layout.free())) or layout.free()
    columns = _without(layout, columns, {name: _plainly(layout, name) for name in columns})
    everywhere: Counter[Hashable] = Counter()
    for name in columns:
        everywhere.update(layout.cells[name].labels)
    typed = [name for name in columns if layout.cells[name].is_free_text(everywhere)]
    return _without(layout, columns, dict.fromkeys(typed, "free text"))


def _describes(layout: Layout, name: str) -> str | None:
    cells = layout.cells[name]
    items = cells.groups_with_one_value(layout.keys("item"))
    if (items and cells.is_wordy) or (items >= _MANY_ITEMS and not cells.numbers):
        return "the same for all of an item's raters"
    raters = cells.groups_with_one_value(layout.keys("rater"))
    if raters > 1 and len(cells.counts) > 1 and cells.filled >= 4 * raters:
        return "the same for all of a rater's items"
    return None


def _criteria(layout: Layout) -> list[str]:
    """For a table whose rows name both the item and the rater."""
    if any(map(question_of, layout.free())):
        return _like_ratings(layout)
    items = layout.keys("item")
    named = layout.named("value")
    if named and is_sure(named[0], "value"):
        # A corpus's own `label` may stand beside the raters' answers.
        is_gold = layout.cells[named[0]].groups_with_one_value(items) >= _MANY_ITEMS
        if layout.knows("criterion") or not is_gold:
            layout.give(named[0], "value")
            return named[:1]
    found = _like_ratings(layout)
    if disputed := [name for name in found if layout.cells[name].varies_within(items)]:
        found = _without(layout, found, {name: _describes(layout, name) for name in found})
    values = [name for name in named if name in found and (name in disputed or not disputed)]
    return values[:1] if values and layout.knows("criterion") else values or found


def _raters_names(layout: Layout, columns: list[str]) -> list[str]:
    """`worker_1` may say who gave `label_1`."""
    sets = names.numbered_sets(columns)
    people = [name for name, parts in sets.items() if names.is_kind_of_rater(parts["criterion"])]
    answers = {x for name in sets if name not in people for x in layout.cells[name].labels}
    are_apart = answers and not all(layout.cells[name].labels.keys() <= answers for name in people)
    return people if are_apart and layout.across == "rater" else []


def _criteria_and_raters(columns: list[str]) -> dict[str, Parts]:
    """What each name says, if it holds both."""
    sets = names.numbered_sets(columns)
    are_raters = any(names.is_kind_of_rater(parts["criterion"]) for parts in sets.values())
    return names.two_in_one(columns) or ({} if are_raters else sets)


def _off_their_scale(layout: Layout, columns: list[str]) -> list[str]:
    """Beside `rater1` and `rater2`, a column whose numbers mostly lie outside theirs is none."""
    theirs = [x for name in filter(is_one_rater, columns) for x in layout.cells[name].numbers]
    if not theirs:
        return []
    low, high = min(theirs), max(theirs)

    def is_off(numbers: list[float]) -> bool:
        return 2 * sum(not low - 1 <= each <= high + 1 for each in numbers) > len(numbers)

    return [name for name in columns if is_off(layout.cells[name].numbers)]


def _refuse_groups(layout: Layout, columns: list[str]) -> None:
    """A line above the header may name a criterion, or a rater, for each group of columns."""
    if len(twice := [name for name in columns if f"{name} (2)" in columns]) > 1:
        layout.refuse(
            f"the columns {quoted(twice)} come more than once, and only one line is read as the "
            "header. Give each a name such as fluency_rater1, or choose one group (--value)."
        )


def _side_by_side(layout: Layout) -> list[str]:
    """For a table that has a column for each rater, or for each item."""
    found = _like_ratings(layout)
    if sum(map(is_one_rater, found)) > 1:
        summaries = names.candidates(found, "value")
        found = _without(layout, found, dict.fromkeys(summaries, names.SUMMARY))
        off = _off_their_scale(layout, found)
        found = _without(layout, found, dict.fromkeys(off, "not on the raters' scale"))
    found = _without(layout, found, dict.fromkeys(_raters_names(layout, found), "raters' names"))
    columns = {name: layout.cells[name] for name in found}
    odd = [name for name in strangers(columns) if not is_one_rater(name)]
    if layout.across == "item" and 2 * sum(bool(c.numbers) for c in columns.values()) <= len(found):
        # All raters may well give one item a label that no other item got.
        odd = [name for name in odd if columns[name].numbers]
    return _without(layout, found, dict.fromkeys(odd, "no value in common with the ratings"))


def _is_long(layout: Layout) -> bool:
    """One with a row for each answer must not be read as if its columns were raters or items."""
    if layout.has_one_value() and not layout.rows_are_items:
        return True
    if not layout.repeat(*KEYS):
        return False
    different_rows = set(zip(*(cells.all for cells in layout.cells.values()), strict=True))
    return len(set(layout.keys(*KEYS))) < len(different_rows)


def _across(layout: Layout) -> Role:
    if layout.knows("item"):
        return "criterion" if layout.knows("rater") else "rater"
    if not layout.knows("rater"):
        layout.lacks("item", "rater")
    return "item"


def find_ratings(layout: Layout) -> None:
    layout.across = across = _across(layout)
    if across != "criterion" and _is_long(layout):
        layout.lacks(across)
    find = _criteria if across == "criterion" else _side_by_side
    chosen = {*layout.having("value"), *(() if layout.choices.value else find(layout))}
    found = [name for name in layout.cells if name in chosen]
    if across != "criterion" and len(found) < 2:
        layout.lacks(across)
    if not found:
        layout.refuse(f"no column holds ratings. {layout.found()} Say which does (--value).")
    if across == "rater" and not layout.choices.value:
        _refuse_groups(layout, found)
    if across == "rater" and (split := _criteria_and_raters(found)):
        layout.across = None
        layout.take_ratings(split)
    elif across == "criterion" and layout.knows("criterion") and len(found) == 1:
        layout.across = None
        layout.take_ratings({found[0]: {}})
    else:
        layout.take_ratings({name: {across: question_of(name) or name} for name in found})
