import pytest

from whowrote.tables.numbers import AmbiguousNumber, decimal_mark_of, read_number


@pytest.mark.parametrize(
    ("text", "number"),
    {
        **{"12": 12, "1,5": 1.5, "1.5": 1.5, ".5": 0.5, "−3": -3, "0,125": 0.125, "1234.567": 1234.567},
        **{"12 000": 12_000, "12\u202f000,5": 12_000.5, "12'000": 12_000, "1.2E+4": 12_000, "1,234E+3": 1234},
        **{"1,234,567": 1_234_567, "1.234.567": 1_234_567, "1,234.5": 1234.5, "1.234,5": 1234.5},
    }.items(),
)
def test_what_has_one_reading_needs_no_decimal_mark(text, number):
    assert [read_number(text, mark) for mark in (None, ".", ",")] == [number] * 3


@pytest.mark.parametrize("text", ["", "-", ".", "e5", "nan", "inf", "1_000", "1,2,3", "1 5", "1.234.5", "ten"])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(ValueError, match=text or "^$"):
        read_number(text)


def test_three_digits_after_one_mark_are_settled_by_the_decimal_mark_or_not_at_all():
    assert (read_number("12,000", "."), read_number("12,000", ",")) == (12_000, 12)
    with pytest.raises(AmbiguousNumber):
        read_number("12,000")


@pytest.mark.parametrize(
    ("cells", "mark"),
    [(["12,000", "1.5"], "."), (["12,000", "1,000,000"], "."), (["1,5"], ","), (["7"], None), (["1,5", "1.5"], None)],
)
def test_a_column_shows_its_decimal_mark(cells, mark):
    assert decimal_mark_of(cells) == mark
