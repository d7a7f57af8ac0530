"""How a number is rounded, so that tables and sentences agree."""

from decimal import ROUND_HALF_UP, Decimal

from evaluation.stats.tables import Unit

DIGITS: dict[Unit, int] = {
    "percent": 1,
    "coefficient": 3,
    "mean": 2,
    "count": 0,
    "p": 3,
    "amount": 1,
}


def written(value: float, unit: Unit) -> str:
    """Halves round away from zero, as a reader who checks the figure expects."""
    if unit == "p" and value < 0.001:
        return "<0.001"
    digits = 0 if unit == "amount" and isinstance(value, int) else DIGITS[unit]
    rounded = Decimal(str(value)).quantize(Decimal(10) ** -digits, ROUND_HALF_UP)
    return f"{rounded or abs(rounded):,}"
