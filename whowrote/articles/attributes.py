"""An article's further facts: what they may be called, how an edit changes them, and their columns in a file."""

import re
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal

from whowrote.articles.models import NAME_LENGTH, TEXT_LENGTH
from whowrote.errors import Refusal
from whowrote.tables.table import excerpt, plain

PREFIX = "attribute_"
NEGATIVE_NUMBER = re.compile(r"-(?:0|[1-9][0-9]*)(?:\.[0-9]{1,6})?")
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def names_among(attributes: Iterable[Mapping[str, str]]) -> list[str]:
    return sorted({name for own in attributes for name in own})


def checked_attributes(typed: Iterable[tuple[str, str]], known: Collection[str]) -> dict[str, str]:
    """Without those that are empty. A new name is spelt as an import spells a column's."""
    attributes: dict[str, str] = {}
    for typed_name, typed_value in typed:
        name, value = _spelt(typed_name, known), typed_value.replace("\r\n", "\n").strip()
        if not value:
            continue
        if UNSTORABLE.search(name + value):
            raise Refusal("An attribute has a character that cannot be stored.")
        if not name:
            raise Refusal(f"The value “{excerpt(value)}” needs a name.")
        if name not in known and (len(name) > NAME_LENGTH or "=" in name):
            raise Refusal(f"“{excerpt(name)}” cannot be a name: use at most {NAME_LENGTH} characters, and no = sign.")
        if len(value) > TEXT_LENGTH:
            raise Refusal(f"The value of “{name}” is longer than {TEXT_LENGTH:,} characters.")
        if name in attributes:
            raise Refusal(f"“{name}” is given twice. An attribute has one value.")
        attributes[name] = value
    return attributes


def changed_attributes(stored: Mapping[str, str], changes: Mapping[str, str | None]) -> dict[str, str]:
    """Those that are not named stay, and those with no value go."""
    named = {_spelt(name, stored) for name in changes}
    kept = {name: value for name, value in stored.items() if name not in named}
    return kept | checked_attributes(((name, value or "") for name, value in changes.items()), stored)


def handed_down(own: Mapping[str, str], former: Mapping[str, str], present: Mapping[str, str]) -> dict[str, str]:
    """A machine version's attributes after its human article's have changed. Where it differed, it still does."""
    followed = {name: present.get(name, "") for name in (*former, *present) if own.get(name) == former.get(name)}
    return {name: value for name, value in (dict(own) | followed).items() if value}


def column_names(names: Collection[str], taken: Iterable[str]) -> list[str]:
    """Each attribute's own name, with `attribute_` in front where another column has that."""
    used = {plain(name) for name in taken}
    own = {plain(name) for name in names}
    columns = []
    for name in names:
        column = name
        while plain(column) in used or (column != name and plain(column) in own):
            column = PREFIX + column
        used.add(plain(column))
        columns.append(column)
    return columns


def as_cell(value: str) -> str | Decimal:
    """As text, a negative number would be guarded like a formula, and no program would read it as a number."""
    return Decimal(value) if NEGATIVE_NUMBER.fullmatch(value) else value


def _spelt(name: str, known: Collection[str]) -> str:
    if name in known:
        return name
    return next((each for each in known if plain(each) == plain(name)), plain(name))
