"""Comparing a bundle's figures with those computed from it now, perhaps by a later version.

Figures are matched by their table, row and column. So a later version may add some, or reword a
definition, but one that has changed or gone is a difference.
"""

from collections import Counter
from collections.abc import Iterator
from math import isclose
from typing import Any

from annotator.errors import UserError

_TOLERANCE = 1e-9  # processors add in different orders
_PARTS = ("facts", "notes", "tables", "with_excluded", "summary", "sentences")


def _figures(report: dict[str, Any]) -> dict[str, Any]:
    """Each fact and cell of a report's JSON, by a name that says where it is."""
    found = {name: report[name] for name in report if name not in _PARTS} | report["facts"]
    uses: Counter[str] = Counter()
    summary = [report["summary"]["table"]] if report.get("summary") else []
    parts = {"": [*report.get("tables", ()), *summary]}
    parts["-with-excluded"] = report.get("with_excluded", [])
    for ending, tables in parts.items():
        for table in tables:
            for row in table["rows"]:
                line = f"{table['key']}{ending}, row {' / '.join(row['labels'])}"
                for column, cell in zip(table["columns"], row["cells"], strict=True):
                    place = f"{line}, column {column['label']}"
                    uses[place] += 1  # an option may have the name of another column
                    found[place if uses[place] == 1 else f"{place} ({uses[place]})"] = cell
    return {place: figure for place, figure in found.items() if figure is not None}


def _same(stored: Any, computed: Any) -> bool:
    if isinstance(stored, dict) and isinstance(computed, dict):
        return all(_same(stored[name], computed.get(name)) for name in stored if name != "reason")
    if isinstance(stored, list) and isinstance(computed, list | tuple):
        return len(stored) == len(computed) and all(map(_same, stored, computed))
    if isinstance(stored, float) and isinstance(computed, float):
        return isclose(stored, computed, rel_tol=0, abs_tol=_TOLERANCE)
    return bool(stored == computed)


class Check:
    def __init__(self, stored: dict[str, Any], computed: dict[str, Any]) -> None:
        try:
            self._stored = _figures(stored)
        except (KeyError, TypeError, ValueError):
            raise UserError("its statistics.json is not a report.") from None
        self._computed = _figures(computed)
        self.compared = len(self._stored)
        self.new = len(self._computed.keys() - self._stored.keys())

    def differences(self) -> Iterator[str]:
        for place, stored in self._stored.items():
            computed = self._computed.get(place)
            if not _same(stored, computed):
                now = "nothing" if computed is None else repr(computed)
                yield f"{place}: {stored!r} in the bundle, {now} now"
