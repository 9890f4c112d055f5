"""A whole site in one zip file, which opens on SQLite and on PostgreSQL, and in every later version.

It holds `backup.json`, which names the migrations that shaped the data; a JSON Lines file per table;
and the data folder's secret key, saved detectors and tuned models.
"""

import contextlib
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

FORMAT = 1
BACKED_UP_FILES = ("secret-key", "files/detectors", "models")
UNFINISHED_FOLDERS = {".tuning", "folds"}
SKIPPED_TABLES = ("sessions.", "axes.", "jobs.worker")
"""Tables that mean nothing on another site or at another time."""


def write_backup(target: IO[bytes]) -> None:
    loader = MigrationExecutor(connection).loader
    leaves = loader.graph.leaf_nodes()
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("backup.json", json.dumps({"format": FORMAT, "migrations": leaves}))
        with _one_moment():
            for model in backed_up_tables(loader.project_state(leaves).apps):
                with archive.open(f"tables/{model._meta.db_table}.jsonl", "w", force_zip64=True) as stream:
                    for row in model._base_manager.order_by("pk").values().iterator():
                        stream.write(json.dumps(row, default=str).encode() + b"\n")
        for path in _backed_up_files():
            archive.write(path, path.relative_to(settings.DATA), zipfile.ZIP_STORED)


def _backed_up_files() -> Iterator[Path]:
    for name in BACKED_UP_FILES:
        top = settings.DATA / name
        for path in [top, *top.rglob("*")]:
            if path.is_file() and UNFINISHED_FOLDERS.isdisjoint(path.relative_to(settings.DATA).parts):
                yield path


def backed_up_tables(apps: Any) -> list[Any]:
    every = apps.get_models(include_auto_created=True)
    return [
        model for model in every if not model._meta.proxy and not model._meta.label_lower.startswith(SKIPPED_TABLES)
    ]


@contextlib.contextmanager
def _one_moment() -> Iterator[None]:
    """Every read sees the same state, and nobody who is answering has to wait."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
