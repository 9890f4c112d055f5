"""Bringing an empty or older installation up to date."""

import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock


def set_up_database() -> None:
    # Every process of a site shares the data folder, so only one of them migrates.
    with FileLock(settings.DATA / "setup.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def issue_password(username: str) -> str:
    """Give an administrator a new random password, creating the account if need be."""
    password = secrets.token_urlsafe(12)
    user, _ = User.objects.get_or_create(username=username, defaults={"is_staff": True, "is_superuser": True})
    user.set_password(password)
    user.save()
    return password


def first_password() -> str | None:
    """For the account admin, if the site has none but the demo's."""
    with FileLock(settings.DATA / "setup.lock"):
        return None if User.objects.exclude(username="demo").exists() else issue_password("admin")
