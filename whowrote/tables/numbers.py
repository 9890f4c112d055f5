"""Numbers as people write them: with a decimal point or comma, and with or without grouped thousands."""

import re
from collections.abc import Iterable

POINT, COMMA = ".", ","


class AmbiguousNumber(ValueError):
    """Such as 12,000, which is twelve thousand to some and twelve to others."""

    def __init__(self, text: str, readings: Iterable[float]) -> None:
        super().__init__(text)
        self.as_decimal, self.as_thousands = sorted(readings, key=abs)

    def spelled(self, decimal_mark: str) -> tuple[str, str]:
        """The large and the small reading, each written in its shortest form."""
        return f"{self.as_thousands:g}", f"{self.as_decimal:g}".replace(POINT, decimal_mark)


def read_number(text: str, decimal_mark: str | None = None) -> float:
    """The decimal mark settles only what can be read in two ways: 1,5 and 1.5 are the same everywhere."""
    readings = _readings(text)
    if not readings:
        raise ValueError(text)
    if decimal_mark is not None and decimal_mark in readings:
        return readings[decimal_mark]
    if len(set(readings.values())) > 1:
        raise AmbiguousNumber(text, readings.values())
    return readings.popitem()[1]


def read_small_number(text: str) -> float:
    """A score or a label, which has no thousands to group: either mark is decimal, and it may be a percentage."""
    digits = text.strip().removesuffix("%")
    number = read_number(digits, COMMA if COMMA in digits else POINT)
    return number / 100 if text.strip().endswith("%") else number


def decimal_mark_of(cells: Iterable[str]) -> str | None:
    """The mark of the cells that can be read in one way only, if there are such cells and they agree."""
    marks: set[str] = set()
    for readings in map(_readings, set(cells)):
        if len(readings) == 1:
            marks.update(readings)
    return marks.pop() if len(marks) == 1 else None


def _pattern(decimal_mark: str, thousands_mark: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands_mark}\s'’]\d{{3}})+"
    return re.compile(rf"(?P<whole>[+-]?(?:{grouped}|\d*))(?:[{decimal_mark}](?P<decimals>\d*))?(?P<power>e[+-]?\d+)?")


PATTERNS = {POINT: _pattern(POINT, COMMA), COMMA: _pattern(COMMA, POINT)}


def _readings(text: str) -> dict[str, float]:
    """What the text means under each decimal mark that it fits."""
    text = text.strip().replace("−", "-").lower()
    readings = {}
    for mark, pattern in PATTERNS.items():
        parts = pattern.fullmatch(text)
        if parts is None or (parts["power"] and not parts["whole"].lstrip("+-").isdecimal()):
            continue
        whole = re.sub(r"[^\d+-]", "", parts["whole"])
        if whole.lstrip("+-") or parts["decimals"]:
            readings[mark] = float(f"{whole}.{parts['decimals'] or ''}{parts['power'] or ''}")
    return readings
