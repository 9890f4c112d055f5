"""Forms made from options, and the field for a user's file."""

import contextlib
from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from whowrote.errors import Refusal
from whowrote.options import ModelName, Option, is_model_name, merged
from whowrote.tables.reader import MAX_BYTES, File

FIELDS: dict[Any, type[forms.Field]] = {
    int: forms.IntegerField,
    float: forms.FloatField,
    bool: forms.BooleanField,
}


class PageForm(forms.Form):
    """Fields named in `folded` stand under “More settings”."""

    folded: tuple[str, ...] = ()

    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name not in self.folded]

    def folded_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name in self.folded]

    def unfolded(self) -> bool:
        return any(field.errors for field in self.folded_fields())


class SeveralField(forms.CharField):
    def __init__(self, each: forms.Field, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.each = each

    def prepare_value(self, value: Any) -> Any:
        return "; ".join(map(str, value)) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> Any:
        # Semicolons, because a comma may be a decimal comma.
        return [self.each.clean(part.strip()) for part in super().clean(value).split(";") if part.strip()]


class TableField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> Any:
        upload = super().clean(data, initial)
        return upload and File(upload.name, upload.read(MAX_BYTES + 1))


@contextlib.contextmanager
def as_form_error() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise ValidationError(refusal.for_a_page()) from refusal


def options_form(*options_classes: type) -> type[PageForm]:
    options = merged(*options_classes)
    folded = tuple(option.name for option in options if not option.main)
    return type("OptionsForm", (PageForm,), {option.name: _field(option) for option in options} | {"folded": folded})


def _field(option: Option) -> forms.Field:
    told = {
        "label": option.label or None,
        "help_text": option.help,
        "initial": option.default,
        "required": option.required,
    }
    if option.choices:
        return forms.ChoiceField(choices=[(choice, choice.replace("-", " ")) for choice in option.choices], **told)
    shape: dict[str, Any] = {"widget": forms.Textarea({"rows": 4})} if option.name == "template" else {}
    if option.type in (int, float):
        shape = {"min_value": option.least, "max_value": option.most}
    if option.type is ModelName:
        shape = {"validators": [_check_model_name], "max_length": 200}
    kind = FIELDS.get(option.type, forms.CharField)
    if option.many:
        return SeveralField(kind(**shape), **told | {"help_text": f"{option.help} Separate several with ;"})
    return kind(**told, **shape)


def _check_model_name(name: str) -> None:
    if not is_model_name(name):
        raise ValidationError(
            "Give the model's name, not a path. A model of your own goes in the data folder, under models."
        )
