"""Filling an empty site from a backup."""

import json
import zipfile
from itertools import islice
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from whowrote.backup import FORMAT, KEPT_FILES, kept_tables
from whowrote.errors import Refusal

SPELLED = (models.DateTimeField, models.UUIDField)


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
    tables = kept_tables(then)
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
