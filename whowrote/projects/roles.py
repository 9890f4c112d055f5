"""Researchers run studies. Analysts see results and anonymised exports. Full data is a permission apart."""

from typing import Any

from django.apps import apps as installed_apps

OWN_APPS = ["articles", "jobs", "generation", "detectors", "experiments"]
VIEW_RESULTS = "experiments.view_results"
EXPORT_FULL = "experiments.export_full"


def create_roles(*, using: str, apps: Any = installed_apps, **kwargs: Any) -> None:
    try:
        groups, permissions = apps.get_model("auth", "Group"), apps.get_model("auth", "Permission")
    except LookupError:  # A migration that stops short of the auth tables.
        return
    own = permissions.objects.using(using).filter(content_type__app_label__in=OWN_APPS)
    for name, granted in {
        "Researcher": own.exclude(codename="export_full"),
        "Analyst": own.filter(codename="view_results"),
        "Full data": own.filter(codename="export_full"),
    }.items():
        groups.objects.using(using).get_or_create(name=name)[0].permissions.add(*granted)
