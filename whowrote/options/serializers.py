"""Options in the API."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from rest_framework import exceptions, serializers

from whowrote.options import ModelName, Option, describe, is_model_name, merged

MOST_VALUES = 20
MOST_PARTS = 500


class KnownKeysOnly(serializers.Serializer):
    """A misspelt key would otherwise be dropped, and the request would seem to have worked."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := sorted(data.keys() - self.fields.keys())):
            known = ", ".join(name for name, field in self.fields.items() if not field.read_only)
            raise exceptions.ValidationError({name: [f"There is no such key. There are: {known}."] for name in unknown})
        return super().to_internal_value(data)


def options_serializer(name: str, *options_classes: type, **more: serializers.Field) -> type[serializers.Serializer]:
    return serializer_of(name, merged(*options_classes), **more)


def serializer_of(name: str, options: Iterable[Option], **more: serializers.Field) -> type[serializers.Serializer]:
    return type(name, (KnownKeysOnly,), {option.name: field_of(option) for option in options} | more)


@cache
def nested_serializer(options_class: Any) -> type[serializers.Serializer]:
    return serializer_of(f"{options_class.__name__}Serializer", describe(options_class))


def field_of(option: Option) -> serializers.Field:
    common: dict[str, Any] = {"help_text": option.help, "required": option.required, "allow_null": option.nullable}
    if option.many:
        most = option.longest or (MOST_PARTS if option.is_nested or option.lines else MOST_VALUES)
        return serializers.ListField(child=_single_field(option), max_length=most, **common)
    return _single_field(option, **common)


def _single_field(option: Option, **common: Any) -> serializers.Field:
    if option.is_nested:
        return nested_serializer(option.type)(**common)
    if option.choices:
        return serializers.ChoiceField(list(option.choices), **common)
    if option.type is bool:
        return serializers.BooleanField(**common)
    if option.type is int:
        return serializers.IntegerField(min_value=option.least, max_value=option.most, **common)
    if option.type is float:
        return serializers.FloatField(min_value=option.least, max_value=option.most, **common)
    if option.type is ModelName:
        return serializers.CharField(validators=[_check_model_name], **common)
    return serializers.CharField(allow_blank=option.default == "", **common)


def _check_model_name(name: str) -> None:
    if not is_model_name(name):
        raise exceptions.ValidationError("Give the model's name, not a path.")
