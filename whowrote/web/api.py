"""What the API's views share."""

from typing import Any

from django.db.models import ProtectedError, RestrictedError
from rest_framework import exceptions, views
from rest_framework.permissions import BasePermission

from whowrote.errors import Refusal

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
