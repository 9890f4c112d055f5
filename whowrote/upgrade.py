"""A copy of the embedded database before any migration touches it."""

import contextlib
import sqlite3
from typing import Any

from django.conf import settings
from django.db import connections
from django.utils import timezone


def back_up_before_migrating(*, using: str, plan: Any, **kwargs: Any) -> None:
    connection = connections[using]
    if plan and connection.vendor == "sqlite" and "articles_pool" in connection.introspection.table_names():
        path = settings.DATA / "backups" / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S-%f}.sqlite3"
        path.parent.mkdir(exist_ok=True)
        with contextlib.closing(sqlite3.connect(path)) as copy:
            connection.connection.backup(copy)
