"""Wording that messages share."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str], most: int = 8) -> str:
    """Names from a file, in quotes, of which there may be any number and any length."""
    return series([f"“{name[:60]}”" for name in names], most)


def series(items: list[str], most: int = 8) -> str:
    shown = items if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
