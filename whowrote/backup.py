"""A whole site in one zip file, which opens on SQLite and on PostgreSQL, and in every later version.

It holds `backup.json`, which names the migrations that shaped the data; a JSON Lines file per table;
and the data folder's secret key, saved detectors and tuned models.
"""

import contextlib
import json
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from whowrote.errors import Refusal

FORMAT = 1
KEPT_FILES = ("secret-key", "files/detectors", "models")
PASSING = ("sessions.", "axes.", "jobs.worker")
"""Tables that mean nothing on another site or at another time."""
SPELLED = (models.DateTimeField, models.UUIDField)


def write_backup(target: IO[bytes]) -> None:
    loader = MigrationExecutor(connection).loader
    leaves = loader.graph.leaf_nodes()
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("backup.json", json.dumps({"format": FORMAT, "migrations": leaves}))
        with _one_moment():
            for model in _tables(loader.project_state(leaves).apps):
                with archive.open(f"tables/{model._meta.db_table}.jsonl", "w", force_zip64=True) as stream:
                    for row in model._base_manager.order_by("pk").values().iterator():
                        stream.write(json.dumps(row, default=str).encode() + b"\n")
        for kept in (settings.DATA / name for name in KEPT_FILES):
            for path in [kept, *kept.rglob("*")]:
                inside = path.relative_to(settings.DATA)
                if path.is_file() and not {".tuning", "folds"} & set(inside.parts):
                    archive.write(path, inside, zipfile.ZIP_STORED)


def restore_backup(source: Path) -> None:
    """Into a site with no pools. The tables are made as they were then, filled, and migrated to now."""
    try:
        archive = zipfile.ZipFile(source)
        about = json.loads(archive.read("backup.json"))
        if damaged := archive.testzip():
            raise Refusal(f"{source} is damaged, at {damaged}.")
    except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise Refusal(f"{source} is not a whowrote backup ({error}).") from error
    executor = MigrationExecutor(connection)
    leaves = [(app, name) for app, name in about["migrations"]]
    if about["format"] > FORMAT or not set(leaves) <= executor.loader.graph.nodes.keys():
        raise Refusal("This backup was made by a later version of whowrote. Upgrade first.")
    then = executor.loader.project_state(leaves).apps
    if then.get_model("articles", "Pool")._meta.db_table in connection.introspection.table_names():
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM articles_pool LIMIT 1")
            if cursor.fetchone():
                raise Refusal("This site has data already. Restore into an empty database and data folder.")
    executor.migrate(leaves)
    tables = _tables(then)
    with archive, transaction.atomic(), connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), [model._meta.db_table for model in tables]):
            cursor.execute(statement)
        for model in tables:
            with archive.open(f"tables/{model._meta.db_table}.jsonl") as stream:
                _fill(model, stream)
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
        archive.extractall(settings.DATA, [name for name in archive.namelist() if name.startswith(KEPT_FILES)])
    call_command("migrate", verbosity=0, skip_checks=True)


def _tables(apps: Any) -> list[Any]:
    every = apps.get_models(include_auto_created=True)
    return [model for model in every if not model._meta.proxy and not model._meta.label_lower.startswith(PASSING)]


def _fill(model: Any, lines: IO[bytes]) -> None:
    fields = model._meta.concrete_fields
    spelled = {field.attname: field for field in fields if isinstance(field, SPELLED)}
    for field in spelled.values():
        # These models are copies made for this restore, and a row must keep the time that it had.
        field.auto_now_add = field.auto_now = False  # type: ignore[union-attr]
    while rows := [json.loads(line) for line in islice(lines, 2000)]:
        model._base_manager.bulk_create(
            model(**row | {name: field.to_python(row[name]) for name, field in spelled.items()}) for row in rows
        )


@contextlib.contextmanager
def _one_moment() -> Iterator[None]:
    """Every read sees the same state, and nobody who is answering has to wait."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
