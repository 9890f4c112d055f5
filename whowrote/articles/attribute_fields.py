"""An article's attributes on its page: a name and a value to a row, and one empty row."""

from itertools import zip_longest
from typing import Any

from django import forms
from django.template.loader import render_to_string


class AttributeRows(forms.Widget):
    use_fieldset = True

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[tuple[str, str]] | None:
        """None if the rows were not sent at all, which removes nothing."""
        if f"{name}-name" not in data:
            return None
        return list(zip_longest(data.getlist(f"{name}-name"), data.getlist(f"{name}-value"), fillvalue=""))

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        rows = value.items() if isinstance(value, dict) else value or []
        filled = [row for row in rows if any(row)]
        return render_to_string("admin/parts/attribute_rows.html", {"field": name, "rows": [*filled, ("", "")]})

    def id_for_label(self, id_: str) -> str:
        return ""


class AttributesField(forms.Field):
    widget = AttributeRows

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, **kwargs)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return data is not None and {row for row in data if row[1]} != {row for row in initial.items() if row[1]}
