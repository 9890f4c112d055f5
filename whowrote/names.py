from collections.abc import Container
from itertools import count
from typing import TypeVar

from django.db.models import Model, QuerySet

from whowrote.errors import Refusal

ModelT = TypeVar("ModelT", bound=Model)


def find_named(rows: QuerySet[ModelT], name: str, *, field: str = "name", if_none: str) -> ModelT:
    """The row with this name, or a refusal that lists the names among `rows`, or says `if_none`."""
    if row := rows.filter(**{field: name}).first():
        return row
    others = ", ".join(rows.values_list(field, flat=True))
    advice = f"There are: {others}." if others else if_none
    raise Refusal(f"There is no {rows.model._meta.verbose_name} “{name}”. {advice}")


def unused_name(name: str, taken: Container[str]) -> str:
    """The name itself, or else the first of name-2, name-3 … that is free."""
    return name if name not in taken else next(f"{name}-{n}" for n in count(2) if f"{name}-{n}" not in taken)
