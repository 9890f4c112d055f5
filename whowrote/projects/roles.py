"""Researchers run studies. Analysts see results and anonymised exports. Full data is a permission apart.

Each app grants its own permissions to these roles when it is ready.
"""

from typing import Any

from django.apps import apps as installed_apps
from django.db.models import Q

RESEARCHER = "Researcher"
ANALYST = "Analyst"
FULL_DATA = "Full data"

_grants: dict[str, list[Q]] = {RESEARCHER: [], ANALYST: [], FULL_DATA: []}


def grant(role: str, permission: str) -> None:
    _grants[role].append(_named(permission))


def grant_app(role: str, app_label: str, *, but_not: str = "") -> None:
    """Every permission of an app."""
    granted = Q(content_type__app_label=app_label)
    if but_not:
        granted &= ~_named(but_not)
    _grants[role].append(granted)


def create_roles(*, using: str, apps: Any = installed_apps, **kwargs: Any) -> None:
    try:
        groups, permissions = apps.get_model("auth", "Group"), apps.get_model("auth", "Permission")
    except LookupError:  # A migration that stops short of the auth tables.
        return

    for role, grants in _grants.items():
        group, _ = groups.objects.using(using).get_or_create(name=role)
        for granted in grants:
            group.permissions.add(*permissions.objects.using(using).filter(granted))


def _named(permission: str) -> Q:
    app_label, codename = permission.split(".")
    return Q(content_type__app_label=app_label, codename=codename)
