"""Typed results as JSON holds them. A field's name is its key, and so is public."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from results.statistics.estimates import Measure

# The metadata of a field that does not simply stand under its name.
INLINE = {"json": "its own keys stand among those of its row"}
IF_GIVEN = {"json": "it has no key while it is None"}
INTERNAL = {"json": "it has no key"}


def as_json(value: Any) -> Any:
    """A measure takes two keys: its name, and its name with _interval."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [as_json(each) for each in value]
    if isinstance(value, Mapping):
        return {key: as_json(each) for key, each in value.items()}

    row: dict[str, Any] = {}
    for field in dataclasses.fields(value):
        content = getattr(value, field.name)
        if field.metadata == INTERNAL or (content is None and field.metadata == IF_GIVEN):
            continue
        if field.metadata == INLINE:
            row |= as_json(content)
        elif isinstance(content, Measure):
            row[field.name] = content.value
            row[f"{field.name}_interval"] = as_json(content.interval)
        else:
            row[field.name] = as_json(content)
    return row
