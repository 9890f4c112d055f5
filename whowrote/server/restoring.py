"""Filling an empty site from a backup."""

import json
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from whowrote.errors import Refusal
from whowrote.server.backup import BACKED_UP_FILES, FORMAT, backed_up_tables

STORED_AS_TEXT = (models.DateTimeField, models.UUIDField)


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

    # An app that came later is undone too, so that its migrations meet the restored rows.
    later_apps = executor.loader.migrated_apps - {app for app, _ in leaves}
    executor.migrate([*leaves, *((app, None) for app in sorted(later_apps))])

    tables = backed_up_tables(then)
    with archive, transaction.atomic(), connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), [model._meta.db_table for model in tables]):
            cursor.execute(statement)
        # PostgreSQL alters no table once rows are waiting for their keys to be checked.
        if connection.vendor == "postgresql":
            for model in tables:
                _make_room(model, _rows(archive, model))
        for model in tables:
            _fill(model, _rows(archive, model))
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
        archive.extractall(settings.DATA, [name for name in archive.namelist() if name.startswith(BACKED_UP_FILES)])
    call_command("migrate", verbosity=0, skip_checks=True)


def _rows(archive: zipfile.ZipFile, model: Any) -> Iterator[dict[str, Any]]:
    with archive.open(f"tables/{model._meta.db_table}.jsonl") as lines:
        yield from map(json.loads, lines)


def _make_room(model: Any, rows: Iterator[dict[str, Any]]) -> None:
    """SQLite holds any text and any 64-bit number, whatever the column's type. Such a column is widened for it."""
    longest: dict[str, int] = {}
    largest: dict[str, int] = {}
    for field in model._meta.concrete_fields:
        if isinstance(field, models.CharField) and field.max_length:
            longest[field.attname] = field.max_length
        elif isinstance(field, models.IntegerField):
            largest[field.attname] = connection.ops.integer_field_range(field.get_internal_type())[1]

    wider: dict[str, str] = {}
    for row in rows:
        wider |= {name: "TextField" for name, length in longest.items() if len(row[name] or "") > length}
        wider |= {name: "BigIntegerField" for name, most in largest.items() if abs(row[name] or 0) > most}

    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        for name, kind in wider.items():
            field = model._meta.get_field(name)
            # A bulk insert casts values by the field's kind. The model is a copy, made for this restore.
            field.get_internal_type = lambda kind=kind: kind
            table, column = quote(model._meta.db_table), quote(field.column)
            cursor.execute(f"ALTER TABLE {table} ALTER COLUMN {column} TYPE {field.db_type(connection)}")


def _fill(model: Any, rows: Iterator[dict[str, Any]]) -> None:
    fields = model._meta.concrete_fields
    as_text = {field.attname: field for field in fields if isinstance(field, STORED_AS_TEXT)}
    for field in as_text.values():
        # These models are copies made for this restore, and a row must keep the time that it had.
        field.auto_now_add = field.auto_now = False  # type: ignore[union-attr]
    while batch := list(islice(rows, 2000)):
        model._base_manager.bulk_create(
            model(**row | {name: field.to_python(row[name]) for name, field in as_text.items()}) for row in batch
        )
