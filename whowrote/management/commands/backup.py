from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from whowrote import command
from whowrote.server.backup import write_backup


class Command(command.Command):
    help = "Write the whole site to one zip file, while it runs. The file is not anonymised: keep it safe."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> str:
        with command.new_file(file) as stream:
            write_backup(stream)
        return f"Wrote {file}."
