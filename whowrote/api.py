"""What the API's views share."""

from typing import Any

from django.db.models import ProtectedError, RestrictedError
from rest_framework import exceptions, serializers, views
from rest_framework.permissions import BasePermission

from whowrote.errors import Refusal
from whowrote.options import ModelName, Option, is_model_name, merged

VERBS = {"list": "view", "retrieve": "view", "create": "add", "partial_update": "change", "destroy": "delete"}


class AdminPermissions(BasePermission):
    """The API allows what the admin allows. A further action names what it needs, or nobody may use it."""

    def has_permission(self, request: Any, view: Any) -> bool:
        if not request.user.is_staff:
            return False
        # A method that the view does not have is answered with 405.
        if getattr(view, "action", None) in (None, "metadata") or request.method not in view.allowed_methods:
            return True
        if view.action in view.needs:
            return request.user.has_perms(view.needs[view.action])
        if view.action not in VERBS:
            return False
        meta = view.queryset.model._meta
        return request.user.has_perm(f"{meta.app_label}.{VERBS[view.action]}_{meta.model_name}")


def handle_exception(error: Exception, context: Any) -> Any:
    if isinstance(error, Refusal):
        error = exceptions.ValidationError({"detail": error.for_a_page()})
    if isinstance(error, ProtectedError | RestrictedError):
        error = exceptions.ValidationError({"detail": "Answers or scores depend on this, so it cannot be deleted."})
    return views.exception_handler(error, context)


def options_serializer(name: str, *options_classes: type, **more: serializers.Field) -> type[serializers.Serializer]:
    return type(
        name,
        (serializers.Serializer,),
        {option.name: _field(option) for option in merged(*options_classes)} | more,
    )


def _field(option: Option) -> serializers.Field:
    told: dict[str, Any] = {"help_text": option.help, "required": option.required}
    own = {} if option.many else told
    field: serializers.Field
    if option.choices:
        field = serializers.ChoiceField(option.choices, **own)
    elif option.type is bool:
        field = serializers.BooleanField(**own)
    elif option.type in (int, float):
        kind = serializers.IntegerField if option.type is int else serializers.FloatField
        field = kind(min_value=option.least, max_value=option.most, **own)
    else:
        field = serializers.CharField(validators=[_check_model_name] * (option.type is ModelName), **own)
    return serializers.ListField(child=field, max_length=20, **told) if option.many else field


def _check_model_name(name: str) -> None:
    if not is_model_name(name):
        raise exceptions.ValidationError("Give the model's name, not a path.")
