"""Saying how a table's columns were read, and where they could be read in another way."""

import re
from collections.abc import Iterator

from msgspec import Struct

from annotator.spelling import fold, whole
from annotator.wording import counted
from evaluation.stats.ratings import names
from evaluation.stats.ratings.choices import quoted
from evaluation.stats.ratings.layout import KEYS, UNNAMED, Layout
from evaluation.stats.ratings.names import Role, is_sure

_EXAMPLES = 3
# How crowd tools and surveys mark the rows that a paper would usually drop.
_DOUBTFUL = {
    "assignmentstatus": ("rejected",),
    "status": ("rejected", "returned", "timed-out", "skipped", "survey preview", "spam"),
    "tainted": ("true",),
    "golden": ("true",),
    "wascancelled": ("true",),
}


class ColumnUse(Struct, frozen=True):
    name: str
    role: Role
    why: str  # it was left out, if that is more than that another column holds the ratings
    examples: list[str]


def column_uses(layout: Layout) -> list[ColumnUse]:
    uses = []
    for name, cells in layout.cells.items():
        role = layout.roles.get(name, "ignored")
        examples = [cell[:80] for cell in list(cells.counts)[:_EXAMPLES]]
        uses.append(ColumnUse(name, role, layout.why.get(name, ""), examples))
    return uses


def _is_plain(layout: Layout) -> bool:
    """It has the four columns, under names that leave no doubt."""
    used = [(name, role) for name, role in layout.roles.items() if role != "ignored"]
    return len(used) == 4 and all(is_sure(name, role) for name, role in used)


def _ratings(layout: Layout) -> str:
    columns = quoted(layout.parts)
    if layout.across and len(layout.parts) > 1:
        return f"each of {columns} as {'an' if layout.across == 'item' else 'a'} {layout.across}"
    name, parts = next(iter(layout.parts.items()))
    if layout.across or not parts:
        return f"{columns} as the ratings"
    meant = " and ".join(f"the {role} “{part}”" for role, part in parts.items())
    return f"{columns} as the ratings, where “{name}” stands for {meant}"


def reading(layout: Layout) -> Iterator[str]:
    if _is_plain(layout):
        return
    said = ["each row as an item"] if layout.rows_are_items else []
    said += [f"{quoted(layout.having(role))} as the {role}" for role in KEYS if layout.having(role)]
    yield f"Read {', '.join(said)}, and {_ratings(layout)}."
    yield from layout.left_out()


def _two_things_in_a_name(layout: Layout) -> Iterator[str]:
    """Names such as `fluency_1` to `adequacy_3` fill a grid."""
    found = [re.fullmatch(r"(.+)([ _.:-])(.+)", name[:200]) for name in layout.parts]
    pairs = [(each[1], each[3]) for each in found if each]
    firsts = {first for first, _ in pairs}
    seconds = {second for _, second in pairs}
    is_grid = len(firsts) * len(seconds) == len(pairs) == len(found)
    if is_grid and len(firsts) > 1 and len(seconds) > 1 and found[0]:
        ends = ["{criterion}", f"{{{layout.across}}}"]
        either = " or ".join(map(found[0][2].join, (ends, ends[::-1])))
        yield (
            f"Names such as “{found[0][0]}” may hold a criterion as well as the {layout.across}. "
            f"If they do, give their pattern, {either} (--names)."
        )


def _counts(layout: Layout) -> Iterator[str]:
    """Tables for Fleiss' kappa often give how many raters chose each label."""
    columns = [layout.cells[name] for name in layout.parts]
    totals = set()
    for row in zip(*(cells.all for cells in columns), strict=True):
        numbers = [whole(cell or "0") for cell in row]
        totals.add(sum(number or 0 for number in numbers))
        if None in numbers or len(totals) > 1:
            return
    if len(layout.grid.places) > 2 and any(cells.counts["0"] for cells in columns):
        yield (
            f"Every row adds up to {totals.pop()}. If the cells count the raters who chose each "
            "label, these figures are wrong: give a table of the raters' own answers."
        )


def _unnamed_rows(layout: Layout) -> Iterator[str]:
    """Packages differ on which way round a matrix goes."""
    first = next(iter(layout.cells))
    role = layout.roles.get(first)
    is_told = any(names.is_one_rater(name) or names.is_one_item(name) for name in layout.parts)
    if first in UNNAMED and role in ("item", "rater") and not is_told:
        yield (
            f"The first column has no name, and each row was read as one {role}. "
            f"If the rows are {layout.across}s, say so (--{layout.across} '{first}')."
        )


def _other_raters(layout: Layout) -> Iterator[str]:
    others = [name for name in layout.parts if not names.is_one_rater(name)]
    if others and len(layout.parts) - len(others) > 1:
        yield f"The raters include {quoted(others)}. Leave out any column that is none (--ignore)."


def _merged_items(layout: Layout) -> Iterator[str]:
    """Several raters share each of an item's texts or conditions, so it may be several items."""
    items = layout.keys("item")
    for name in filter(names.describes_item, layout.free()):
        cells = layout.cells[name]
        groups = len(set(zip(items, layout.keys("criterion"), cells.all, strict=True)))
        if cells.varies_within(items) and 2 * groups <= len(items):
            yield (
                f"The rows of one item differ in {quoted([name])}. "
                "If that tells items apart, make it a part of the item (--item)."
            )


def _summing_up(layout: Layout) -> Iterator[str]:
    cells = layout.cells[next(iter(layout.cells))]
    for cell in cells.all[-_EXAMPLES:]:
        if names.why_no_rating(cell) == names.SUMMARY and cells.counts[cell] == 1:
            yield f"The row {quoted([cell])} counts like any other. If it sums them up, delete it."


def _undisputed(layout: Layout) -> Iterator[str]:
    items = layout.keys("item")
    same = [name for name in layout.parts if layout.cells[name].groups_with_one_value(items)]
    if same and len(layout.parts) > 1 and not any(map(names.question_of, same)):
        yield (
            f"No two raters ever differ on {quoted(same)}. "
            "Leave out any column that only describes the item (--ignore)."
        )


def _doubtful_rows(layout: Layout) -> Iterator[str]:
    for name, cells in layout.cells.items():
        marks = () if name in layout.parts else _DOUBTFUL.get(names.key(name), ())
        for cell, count in cells.counts.items() if marks else ():
            if fold(cell) in map(fold, marks):
                rows = counted(count, "row")
                yield f"“{name}” is “{cell}” in {rows}. Such rows count, unless you delete them."


def doubts(layout: Layout) -> Iterator[str]:
    if layout.across in ("item", "rater"):
        yield from _two_things_in_a_name(layout)
        yield from _unnamed_rows(layout)
        yield from _summing_up(layout)
    elif layout.having("rater"):
        yield from _merged_items(layout)
    if layout.across == "rater":
        yield from _counts(layout)
        yield from _other_raters(layout)
    if layout.across == "criterion":
        yield from _undisputed(layout)
    yield from _doubtful_rows(layout)
