"""Keeping text from being run by a spreadsheet that opens a CSV file."""

import re

# Leading white space can hide a formula, and CSV readers drop it. Apostrophes that were there
# already get one more, so that reading undoes writing exactly.
_RISKY = re.compile(r"'*[=+\-@\s]")


def defuse(text: str) -> str:
    return f"'{text}" if _RISKY.match(text) else text


def restore(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell
