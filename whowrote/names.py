from collections.abc import Container
from itertools import count


def unused_name(name: str, taken: Container[str]) -> str:
    """The name itself, or else the first of name-2, name-3 … that is free."""
    return name if name not in taken else next(f"{name}-{n}" for n in count(2) if f"{name}-{n}" not in taken)
