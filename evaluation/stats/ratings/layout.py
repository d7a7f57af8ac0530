"""What each column of a table is. It starts from what the person said, and is then filled in."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NoReturn

from annotator.errors import InputError
from annotator.formats.tables.grids import Grid, nameless
from annotator.spelling import fold
from evaluation.stats.ratings.choices import Choices, quoted
from evaluation.stats.ratings.contents import Cells
from evaluation.stats.ratings.names import Parts, Role, candidates, is_one_rater, is_sure

KEYS: tuple[Role, ...] = ("item", "rater", "criterion")
UNNAMED = (nameless(1), "Unnamed: 0", "...1")  # a first column, also once pandas or R has read it
_USUALLY = {"item": "“item”, “id” or “HITId”", "rater": "“rater”, “annotator” or “worker_id”"}


class Layout:
    def __init__(self, grid: Grid, choices: Choices) -> None:
        self.grid = grid
        self.choices = choices
        self.cells = {name: Cells(cells) for name, cells in grid.columns.items()}
        self.roles: dict[str, Role] = {}
        self.why: dict[str, str] = {}  # a column holds no ratings
        self.parts: dict[str, Parts] = {}  # of each column of ratings
        self.across: Role | None = None  # what each column of ratings is, by its whole name
        self.rows_are_items = False

    def having(self, role: Role) -> list[str]:
        return [name for name in self.cells if self.roles.get(name) == role]

    def free(self) -> list[str]:
        return [name for name in self.cells if name not in self.roles]

    def knows(self, role: Role) -> bool:
        in_names = any(role in parts for parts in self.parts.values())
        return bool(self.having(role)) or in_names or (role == "item" and self.rows_are_items)

    def named(self, role: Role) -> list[str]:
        """The free columns that are named for this role, unless it has been filled."""
        found = [] if self.knows(role) else candidates(self.free(), role)
        may_be_empty = role != "criterion"  # and then a row's error says what it lacks
        return [n for n in found if self.cells[n].filled or (is_sure(n, role) and may_be_empty)]

    def has_one_value(self) -> bool:
        """Whether a column is named as a row's answer, and does not sum up several raters'."""
        return bool(self.named("value")) and sum(map(is_one_rater, self.free())) < 2

    def keys(self, *roles: Role) -> list[Hashable]:
        """What each row has in the columns of these roles."""
        if self.rows_are_items and "item" in roles:
            return list(range(len(self.grid.places)))
        columns = [self.cells[name].all for role in roles for name in self.having(role)]
        return list(zip(*columns, strict=True)) or [()] * len(self.grid.places)

    def repeat(self, *roles: Role) -> bool:
        """Whether most rows share what they have in these columns with another."""
        rows = Counter(self.keys(*roles))
        return 2 * sum(count for count in rows.values() if count > 1) > rows.total()

    def give(self, name: str, role: Role) -> None:
        others = {fold(other) for other in self.free() if other != name}
        if fold(f"{name} (2)") in others or (is_sure(name, role) and fold(name) in others):
            self.refuse(f"two columns are called {name!r}. Leave one out (--ignore).")
        self.roles[name] = role

    def take_ratings(self, parts: dict[str, Parts]) -> None:
        self.parts = parts
        self.roles = {name: role for name, role in self.roles.items() if role != "value"}
        self.roles |= dict.fromkeys(parts, "value")

    def left_out(self) -> Iterator[str]:
        """A sentence on the columns that were not used, unless the person said so."""
        by_reason: dict[str, list[str]] = {}
        for name in self.free():
            if self.cells[name].filled and (name in self.why or self.parts):
                by_reason.setdefault(self.why.get(name, ""), []).append(name)
        groups = [quoted(each) + (f" ({why})" if why else "") for why, each in by_reason.items()]
        if groups:
            yield f"Left out: {'; '.join(groups)}."

    def found(self) -> str:
        known = [f"{quoted(self.having(role))} as the {role}" for role in KEYS if self.having(role)]
        taken = f", with {' and '.join(known)}" if known else ""
        return " ".join([f"It has {quoted(self.cells)}{taken}.", *self.left_out()])

    def lacks(self, *roles: Role) -> NoReturn:
        lacking = " or ".join(f"the {role} (usually {_USUALLY[role]})" for role in roles)
        flags = ", ".join(f"--{role}" for role in roles)
        self.refuse(f"no column names {lacking}. {self.found()} Say which does ({flags}).")

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(self.grid.file, cause)
