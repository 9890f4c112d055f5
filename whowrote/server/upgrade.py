"""A copy of the embedded database before any migration touches it, and a wipe of what was erased after."""

import contextlib
import shutil
import sqlite3
import sys
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connections
from django.utils import timezone

from whowrote.server.whole_file import whole_file
from whowrote.server.wiping import COPY_PREFIX, wipe_after_commit


def back_up_before_migrating(*, using: str, plan: Any, **kwargs: Any) -> None:
    connection = connections[using]
    if plan and connection.vendor == "sqlite" and "articles_pool" in connection.introspection.table_names():
        path = settings.DATA / "backups" / f"{COPY_PREFIX}{timezone.now():%Y%m%d-%H%M%S-%f}.sqlite3"
        path.parent.mkdir(exist_ok=True)
        _copy_database(connection.connection, path)


def wipe_after_migrating(*, plan: Any = None, **kwargs: Any) -> None:
    """An earlier version may have left erased text in the files, and a migration may erase more."""
    if plan:
        wipe_after_commit(wait_seconds=None)


def _copy_database(database: sqlite3.Connection, path: Path) -> None:
    # SQLite opens files only by name. The name is fixed, so that the next attempt removes what a killed one left.
    draft = path.with_name("copying")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    try:
        with draft.open("rb") as copied:
            with contextlib.closing(sqlite3.connect(draft)) as copy:
                copy.execute("PRAGMA journal_mode=OFF")
                if sys.platform == "linux":  # Elsewhere an open database must keep its name.
                    draft.unlink()
                database.backup(copy)

            with whole_file(path) as stream:
                shutil.copyfileobj(copied, stream)
    finally:
        draft.unlink(missing_ok=True)
