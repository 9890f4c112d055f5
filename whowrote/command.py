"""What every whowrote command shares."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError

from whowrote.errors import Refusal
from whowrote.server.datafolder import set_up_database
from whowrote.server.whole_file import whole_file
from whowrote.tables.archives import as_one_file, files_in
from whowrote.tables.reader import MAX_BYTES, File
from whowrote.tables.writer import csv_chunks


class Command(BaseCommand):
    """Sets up the data folder first, and turns a refusal into a message and a non-zero exit."""

    sets_up_database = True
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.sets_up_database:
                set_up_database()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from refusal
        except OperationalError as error:
            raise CommandError(f"The database failed: {error}") from error
        except BrokenPipeError:
            # The reader, such as head, has seen enough. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None


class ExportCommand(Command):
    """Writes to stdout, or to a file: some shells change the encoding of what they redirect."""

    output: Path | None = None

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--output", "-o", type=Path, metavar="FILE", help="Write to this file, not to stdout.")
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        self.output = options["output"]
        return super().execute(*args, **options)

    def write(self, chunks: Iterable[str]) -> None:
        if self.output:
            with new_file(Path(self.output)) as stream:
                stream.writelines(chunk.encode() for chunk in chunks)
            self.stdout.write(f"Wrote {self.output}.")
            return
        if self.stdout._out is sys.stdout:
            # Windows would otherwise write its own code page and double each line end.
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        for chunk in chunks:
            self.stdout.write(chunk, ending="")

    def write_csv(self, rows: Iterable[Sequence[object]]) -> None:
        self.write(csv_chunks(rows))


def load_file(path: str) -> File:
    try:
        with open(path, "rb") as stream:
            return File(Path(path).name, stream.read(MAX_BYTES + 1))
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from error


def load_files(paths: Sequence[str]) -> File:
    """Files and folders as one file."""
    found = (files_in(Path(path)) if Path(path).is_dir() else [load_file(path)] for path in paths)
    try:
        return as_one_file(chain.from_iterable(found))
    except OSError as error:
        raise Refusal(f"{error.filename} cannot be read: {error.strerror}.") from error


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """A whole file, or a refusal that says why there is none."""
    try:
        with whole_file(path) as stream:
            yield stream
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror}.") from error
