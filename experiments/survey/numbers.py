"""A number that a participant typed, read as the study's language writes numbers."""

from django.utils.formats import get_format

from whowrote.tables.numbers import AmbiguousNumber, read_number


def read_typed_number(given: str) -> float:
    """In the active language. It stays ambiguous if it looks like another language's thousands."""
    try:
        return read_number(given)
    except AmbiguousNumber as number:
        if get_format("THOUSAND_SEPARATOR") in given:
            return number.as_thousands
        # Hardly anybody types decimals that end in 0, as in 12,000 or 1,500.
        if get_format("DECIMAL_SEPARATOR") in given and not given.endswith("0"):
            return number.as_decimal
        raise
