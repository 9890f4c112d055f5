"""What the admin's forms share."""

import contextlib
from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from whowrote.errors import Refusal
from whowrote.tables.reader import MAX_BYTES, File


class PageForm(forms.Form):
    """Fields named in `folded` stand under “More settings”."""

    folded: tuple[str, ...] = ()

    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name not in self.folded]

    def folded_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name in self.folded]

    def unfolded(self) -> bool:
        return any(field.errors for field in self.folded_fields())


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
