"""How numbers are written."""


def percent(value: float) -> str:
    return f"{100 * value:.1f}%"


def points(value: float) -> str:
    return f"{100 * value:+.1f}"


def decimals(value: float) -> str:
    return f"{value:.3f}"


def count(value: int) -> str:
    return f"{value:,}"


def tally(value: float) -> str:
    """A count in which undecided verdicts leave halves and quarters."""
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"
