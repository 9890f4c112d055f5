from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from whowrote import command
from whowrote.server.restoring import restore_backup


class Command(command.Command):
    help = "Fill an empty site from a backup, on SQLite or PostgreSQL. Its accounts replace the site's."
    sets_up_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> str:
        restore_backup(file)
        return f"Restored {file}. If the site is running, start it again."
