"""Options in the admin."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from whowrote.options import ModelName, Option, is_model_name, merged
from whowrote.web.forms import PageForm

FIELDS: dict[Any, type[forms.Field]] = {int: forms.IntegerField, float: forms.FloatField, bool: forms.BooleanField}


class SeveralField(forms.CharField):
    """Values in one box, with `separator` between them."""

    def __init__(self, each: forms.Field, separator: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.each, self.separator = each, separator

    def prepare_value(self, value: Any) -> Any:
        return self.separator.join(map(str, value)) if isinstance(value, list | tuple) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> Any:
        parts = super().clean(value).split(self.separator[0])
        return [self.each.clean(part.strip()) for part in parts if part.strip()]


def options_form(*options_classes: type) -> type[PageForm]:
    return form_of(merged(*options_classes))


def form_of(options: Iterable[Option], *, insist: bool = False) -> type[PageForm]:
    """With `insist`, a single value that has a default cannot be left empty to mean that default."""
    flat = [option for option in options if not option.is_nested]
    if insist:
        flat = [
            replace(option, required=not (option.many or option.nullable or option.type is bool)) for option in flat
        ]
    folded = tuple(option.name for option in flat if not option.main)
    return type("OptionsForm", (PageForm,), {option.name: _field(option) for option in flat} | {"folded": folded})


def _field(option: Option) -> forms.Field:
    common: dict[str, Any] = {
        "label": option.label or None,
        "help_text": option.help,
        "initial": option.default,
        "required": option.required,
    }
    if option.choices and option.many:
        return forms.MultipleChoiceField(choices=option.choices, widget=forms.CheckboxSelectMultiple, **common)
    if option.choices:
        return forms.ChoiceField(choices=option.choices, **common)
    if option.lines:
        common["widget"] = forms.Textarea({"rows": option.lines})

    limits: dict[str, Any] = {}
    if option.type in (int, float):
        limits = {"min_value": option.least, "max_value": option.most}
    elif option.type is ModelName:
        limits = {"validators": [_check_model_name], "max_length": 200}
    elif option.type is str and not option.many:
        limits = {"max_length": option.longest}
    kind = FIELDS.get(option.type, forms.CharField)
    if option.many and option.lines:
        return SeveralField(kind(**limits), "\n", **common)
    if option.many:
        # Semicolons, because a comma may be a decimal comma.
        return SeveralField(kind(**limits), "; ", **common | {"help_text": f"{option.help} Separate several with ;"})
    return kind(**common, **limits)


def _check_model_name(name: str) -> None:
    if not is_model_name(name):
        raise ValidationError(
            "Give the model's name, not a path. A model of your own goes in the data folder, under models."
        )
