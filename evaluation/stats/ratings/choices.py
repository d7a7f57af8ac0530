"""What a person can say about a table, where its names and cells are not enough."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from typing import Annotated, Literal, cast

from msgspec import Meta, Struct

from annotator.errors import InputError, UserError
from annotator.formats.tables.grids import Grid
from annotator.spelling import spelt_as, tidy
from evaluation.stats.ratings.names import Parts, Role

_PLACEHOLDER = re.compile(r"\{(item|rater|criterion)\}")
_FLAG = re.compile(
    r" \(--(?:item|rater|criterion|value|ignore|names|missing|separator|order|model|epsilon)"
    r"\b[^()]*\)"
)
_LONGEST_NAME = 200  # that a pattern is tried on, since the time grows with its cube
_LISTED = 12

# For the command's flags and the API's fields.
ABOUT = {
    "item": "the column that names the item; several together may",
    "rater": "the column that names the rater",
    "criterion": "the column that names the criterion",
    "value": "a column that holds ratings, so that no other is taken to",
    "ignore": "a column to leave out",
    "names": "what the names of the columns of ratings say, such as {criterion}_{rater}",
    "missing": "a value that means no answer, such as NA or -99",
    "separator": "what stands between several labels in one cell",
    "order": "the labels of a scale from the lowest to the highest, with commas between them",
    "model": "a rater that is a model judge, to be compared with the people",
    "epsilon": "the alternative annotator test's allowance for a model: 0.2 against experts, "
    "0.15 against skilled raters, and by default 0.1, against crowd workers",
}
GIVEN_ONCE = {"names": "PATTERN", "separator": "CHARACTER", "order": "LABELS", "epsilon": "E"}


class Choices(Struct, frozen=True, omit_defaults=True):
    """Columns are named as in the header, with `*` for any characters."""

    item: tuple[str, ...] = ()  # several together may tell items apart
    rater: tuple[str, ...] = ()
    criterion: tuple[str, ...] = ()
    value: tuple[str, ...] = ()  # if any are named, no other column holds ratings
    ignore: tuple[str, ...] = ()
    roles: tuple[Role | Literal[""], ...] = ()  # of the first columns, in order; empty if open
    names: str = ""  # what the names of the columns of ratings say, such as {criterion}_{rater}
    missing: tuple[str, ...] = ()  # the marks that mean no answer
    separator: str = ""  # between the labels in one cell
    order: str = ""  # the labels of a scale, with commas between them
    model: tuple[str, ...] = ()  # raters, named as columns are
    epsilon: Annotated[float, Meta(ge=0, le=1)] | None = None

    def by_role(self) -> dict[Role, tuple[str, ...]]:
        """A column that fits two has the first."""
        keys: dict[Role, tuple[str, ...]]
        keys = {"item": self.item, "rater": self.rater, "criterion": self.criterion}
        return keys | {"ignored": self.ignore, "value": self.value}


def quoted(names: Iterable[str]) -> str:
    shown = [f"“{name if len(name) <= 40 else name[:39] + '…'}”" for name in names]
    if len(shown) > _LISTED:
        shown[_LISTED - 2 :] = [f"{len(shown) - _LISTED + 2:,} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def without_flags(message: str) -> str:
    """For a page, which has fields in place of the command's flags."""
    return _FLAG.sub("", message)


def matching(written: str, columns: Collection[str]) -> list[str]:
    if (name := spelt_as(tidy(written), columns)) in columns:
        return [name]
    pattern = re.sub(r"[\[?]", r"[\g<0>]", name.casefold())
    return [column for column in columns if fnmatchcase(column.casefold(), pattern)]


def given_roles(grid: Grid, choices: Choices) -> dict[str, Role]:
    placed = zip(grid.columns, choices.roles, strict=False)
    roles: dict[str, Role] = {column: role for column, role in placed if role}
    for role, names in choices.by_role().items():
        for name in names:
            if not (found := matching(name, grid.columns)):
                cause = f"it has no column “{name}”. Its columns are {quoted(grid.columns)}."
                raise InputError(grid.file, cause)
            for column in found:
                roles.setdefault(column, role)
    return roles


def read_names(template: str, columns: Iterable[str]) -> dict[str, Parts]:
    """What the name of each column says, if it fits the template."""
    pieces = _PLACEHOLDER.split(tidy(template))
    roles = cast(list[Role], pieces[1::2])
    if not roles or len(set(roles)) < len(roles):
        raise UserError(
            f"The pattern “{template}” needs {{item}}, {{rater}} or {{criterion}}, each at most "
            "once, as in {criterion}_{rater}."
        )
    pieces[::2] = map(re.escape, pieces[::2])
    # A criterion's name is the likeliest to have several words.
    pieces[1::2] = [f"(?P<{role}>.+{'' if role == 'criterion' else '?'})" for role in roles]
    pattern = re.compile("".join(pieces), re.IGNORECASE)
    short = (name for name in columns if len(name) <= _LONGEST_NAME)
    matches = {name: pattern.fullmatch(name) for name in short}
    return {name: {role: found[role] for role in roles} for name, found in matches.items() if found}
